"""The recurrent network of format 1 models. It only scores: nothing trains it any more."""
