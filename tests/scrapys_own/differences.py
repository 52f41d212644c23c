"""The tests of Scrapy's that fail with the add-on, each with the cause."""

_NAMED_IN_A_LOG = "It compares a log line that names the middleware's class, which is a subclass."

EXPLAINED = {
    "*.test_multi_compression_single_header_invalid_compression": _NAMED_IN_A_LOG,
    "*.test_warning_meta_refresh_middleware": _NAMED_IN_A_LOG,
    "*.test_warning_redirect_middleware": _NAMED_IN_A_LOG,
}
