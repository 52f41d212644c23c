"""A chooser learns from numbers and from the words that several sites share."""

import random

import pytest

from occam_crawler.records.choosing import ChoiceModel, Features

choosers = pytest.importorskip("training.records.choosers")


def test_a_word_of_many_sites_counts_and_one_shops_own_does_not():
    chance, examples = random.Random(0), []
    for number in range(600):
        site, distance, is_named = f"shop{number % 30}", chance.random(), chance.random() < 0.5
        words = ["class:price" if is_named else "class:note", f"class:{site}"]
        is_right = is_named and distance < 0.5
        examples.append(choosers.Example(site, str(number), Features([distance], words), is_right))
    arrays = choosers.fit(examples)
    near, far = Features([0.1], ["class:price"]), Features([0.9], ["class:price"])
    right, *wrong = ChoiceModel(arrays).chances([near, far, Features([0.1], ["class:note"])])
    assert right > 0.9 and max(wrong) < 0.1
    assert b"shop" not in arrays["words"].tobytes()
