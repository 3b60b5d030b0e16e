"""Which class of model a unit of work needs."""
