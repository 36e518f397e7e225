from queens_jobs.cli.main import main

main()
