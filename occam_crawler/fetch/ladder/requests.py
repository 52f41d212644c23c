"""Between requests and climbs: the climb that a spider's request opens, and each next request."""

from dataclasses import replace

from scrapy import Request

from occam_crawler.config.layers import Plans
from occam_crawler.fetch.ladder.climb import (
    ATTEMPTS,
    EXPECT,
    NOT_BEFORE,
    OUTCOME,
    STRATEGY,
    Climb,
    OriginalRequest,
    Target,
)
from occam_crawler.page.selectors import check_selector
from occam_crawler.policy.plan import AccessPlan, BackendPolicy, EscalationMode
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import host_of

OF_ONE_ATTEMPT = (
    OUTCOME,
    "download_latency",
    "redirect_reasons",
    "redirect_times",
    "redirect_ttl",
    "redirect_urls",
)


def new_climb(request: Request, plans: Plans) -> Climb:
    # These keys are there if the meta was copied from a request that has ended.
    ended, wanted = request.meta.pop(ATTEMPTS, ()), request.meta.get(STRATEGY)
    first_rung = wanted if wanted not in (attempt.strategy for attempt in ended) else None
    target = target_of(request, plans, request.url, request.method, first_rung)
    original = OriginalRequest(
        request.method,
        request.headers.copy(),
        request.cookies,
        request.priority,
        request.dont_filter,
    )
    is_retry = "retry_times" in request.meta and ended
    is_same = is_retry and ended[-1].outcome.final_url == request.url
    return Climb(target, request.url, original=original, earlier=ended if is_same else ())


def target_of(
    request: Request, plans: Plans, url: str, method: str, first_rung: str | None
) -> Target:
    """Return what a spider's request asks for. `url` and `method` are those before any redirect."""
    plan = plans.for_url(url)
    if first_rung:
        plan = replace(plan, preferred_start_strategy=Strategy.parse(first_rung))
    if expected := request.meta.get(EXPECT):
        plan = replace(plan, expect=check_selector(expected))
    if is_for_own_browser(request):
        plan = on_one_rung(plan, Strategy.PLAYWRIGHT)
    elif method != "GET":
        # Sending it again could order twice, and a browser would not send it at all.
        plan = on_one_rung(plan, Strategy.HTTP)
    return Target(url, host_of(url), plan, wants_file=True, wants_wall_screenshot=True)


def is_for_own_browser(request: Request) -> bool:
    """Say whether a request asks for scrapy-playwright, on the project's own terms."""
    return bool(request.meta.get("playwright"))


def on_one_rung(plan: AccessPlan, rung: Strategy) -> AccessPlan:
    """Return a plan of one attempt."""
    return replace(
        plan,
        backend_policy=BackendPolicy.BROWSER if rung.uses_browser else BackendPolicy.HTTP,
        escalation_mode=EscalationMode.STATIC,
        preferred_start_strategy=rung,
        max_strategy=rung,
        actions=(),
    )


def is_forms_answer(climb: Climb) -> bool:
    """Say whether a response followed a form's redirect, so that a retry skips the form."""
    return climb.original.method != "GET" and climb.current.redirected


def next_request(
    request: Request, climb: Climb, rung: Strategy, not_before: float | None
) -> Request:
    """Return a copy of the request as it was first made, for the scheduler to hold back."""
    meta = {key: value for key, value in request.meta.items() if key not in OF_ONE_ATTEMPT}
    if meta.get("download_slot") == host_of(request.url):
        del meta["download_slot"]
    meta[STRATEGY] = rung.value
    if not_before is not None:
        meta[NOT_BEFORE] = not_before
    if is_forms_answer(climb):
        return request.replace(meta=meta, dont_filter=True)
    headers = climb.original.headers.copy()
    if authorization := request.headers.get("Proxy-Authorization"):
        # Scrapy moved it there from meta["proxy"], which now names the proxy alone.
        headers["Proxy-Authorization"] = authorization
    return request.replace(
        url=climb.fetch_url,
        headers=headers,
        cookies=climb.original.cookies,
        priority=climb.original.priority,
        meta=meta,
        dont_filter=True,
    )
