"""What is never dropped on the model's word alone: prices, replies, figures, warnings and notes.

Such a block goes only if its markup speaks against it too: it is a link, or is in a card, a margin
or a promotion. Each rule yields places among the blocks.
"""
