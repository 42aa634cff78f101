"""`python -m kg` is the `kg` command."""

from kg.doors.cli.main import main

if __name__ == "__main__":
    main()
