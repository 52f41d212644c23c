"""Scrapy's deprecated classes are the same, however their module is found."""

from scrapy.utils import deprecate

from occam_crawler.fetch.internals.deprecation import quick_deprecated_classes


def test_a_deprecated_class_still_belongs_to_the_module_that_made_it():
    with quick_deprecated_classes():
        quick = deprecate.create_deprecated_class("Old", dict)
        assert issubclass(dict, quick)
    assert quick.__module__ == deprecate.create_deprecated_class("Old", dict).__module__ == __name__
