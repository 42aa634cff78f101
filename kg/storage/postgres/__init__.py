"""A store that several servers share through PostgreSQL. Only this package imports psycopg."""
