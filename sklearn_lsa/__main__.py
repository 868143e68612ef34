"""Run the command line as ``python -m sklearn_lsa``."""

from sklearn_lsa.cli.main import main

if __name__ == "__main__":
    main()
