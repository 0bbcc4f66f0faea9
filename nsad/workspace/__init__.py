"""Projects on disk, the visitors they belong to, and the training that runs behind the pages."""
