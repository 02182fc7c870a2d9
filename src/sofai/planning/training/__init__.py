"""Training Plansformer models. Planning needs nothing from here, and no name here is public."""
