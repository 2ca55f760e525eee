"""`scaling-course mark`: `answers` go out on `sheets` for the markers, and `reading` brings the marks back."""
