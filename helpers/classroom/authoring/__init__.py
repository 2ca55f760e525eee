"""Before the class: make what students get."""
