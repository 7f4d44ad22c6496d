"""What is learned: its plan, the classifier, its stored form and its exports."""
