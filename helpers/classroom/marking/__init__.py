"""`scaling-course mark`: `answers` go out on `sheets`, and `reading` brings the marks back."""
