from f2s.cli import main

if __name__ == "__main__":
    main()
