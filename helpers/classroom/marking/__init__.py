"""`scaling-course mark`: `answers` go out on `sheets`, and `reading` saves their filled `rows`."""
