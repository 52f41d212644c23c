"""Words as numbers."""

import random
from itertools import pairwise

from occam_crawler.markdown.word_bags import bags_of, ids_in, vocabulary_of


def test_bags_are_the_first_eight_bytes_of_each_lines_words():
    chance = random.Random(0)
    for _ in range(200):
        text = "".join(chance.choices("abcdeя潮  \n", k=chance.randrange(60))).encode()
        keys, bounds = bags_of(text)
        words = [key.to_bytes(8, "little").rstrip(b"\0") for key in keys.tolist()]
        found = [words[start:end] for start, end in pairwise(bounds)]
        assert found == [[word[:8] for word in line.split()] for line in text.split(b"\n")]


def test_only_a_known_word_has_an_id():
    vocabulary = vocabulary_of(bags_of(b"ebb flood").keys)
    ids = ids_in(vocabulary, bags_of(b"a flood neap ebb zzzzzzzzzz").keys)
    assert ids.tolist() == [0, 2, 0, 1, 0]
