"""What a class's answers to concept questions show, before and after the teaching."""
