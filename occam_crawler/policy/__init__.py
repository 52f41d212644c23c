"""What follows each verdict. Nothing here fetches or stores: it takes facts and gives decisions.

The modules at this level decide for one URL. `sites` learns how a site defends itself, `traps`
learns which of its links give nothing new, and `sources` maps a page to a public source.
"""
