"""The course as a static website: MyST pages made from the released lessons, built by Sphinx."""
