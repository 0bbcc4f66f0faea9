from nsad.cli import main

main(prog_name="nsad")
