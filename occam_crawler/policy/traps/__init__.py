"""Learning which of a site's links give nothing new. urls/traps.py knows their shapes."""
