"""URLs that are commands, and pages that are only named like them."""

import pytest

from occam_crawler.urls.actions import acts, is_command_label, is_command_on_an_item
from occam_crawler.urls.sign_outs import as_one_sign_out, is_sign_out_label, signs_out

COMMANDS = """
/account/delete /newsletter/unsubscribe /unsubscribe/ab12cd34ef /unsubscribe/ada@example.org
/orders/7/cancel /orders/AB-1007/cancel/ /posts/delete/7 /blog/12/delete /blog/my-post/delete
/docs/42/delete /admin/comments/approve?id=3 /delete-account /settings/close_account /account/close
/deleteUser.php /Account/DeleteAccount /post_delete.php?id=3 /delete_widget.php?id=3
/Cart/Remove.aspx
/account/delete.html /delete.html?id=3 /cart/add /cart/add/7 /cart/clear /add-to-cart/rope /like/7
/users/bob/follow /messages/7/archive /notifications/mark-all-read /subscription/cancel;v=1
/cancel-my-subscription /keys/revoke /users/ada/unfollow /email/opt-out /%64elete
/?add-to-cart=12 /cart?remove_item=c4ca42 /list.php?delete=7 /list.php?del=7 /?unsubscribe
/index.php?action=delete&id=3 /wiki/Rope?action=watch&id=1 /index.php?task=article.trash
/index.php?route=checkout/cart/remove /index.php?do=removeFriend /posts/7?_method=DELETE
/tools.php?_wpnonce=9a8b7c6d5e /course/view.php?hide=2&sesskey=Ab3dE6gH1j /go?csrf_token=abcdef12
/files/delete/report.pdf /users/delete/john.doe /calendar/2027/05/12/delete
/admin/docs/tides/delete /admin/tags/delete /developer/keys/revoke
/#/account/delete /konto/l%C3%B6schen /compte/supprimer /cuenta/eliminar /newsletter/abbestellen
/admin/deleteuser.php?id=3 /removefromcart.php?id=3 /userdelete.php?id=3 /deletewidget.php?id=3
/emptycart /cancelorder/7 /cart/change?line=1&quantity=0 /ucp.php?mode=delete_cookies
/index.php?mark=forums&hash=a1b2c3d4 /viewtopic.php?t=3&bookmark=1&hash=a1b2c3d4
/events/3/unregister /invoices/7/void /users/3/make-admin /addresses/3/set-default /users/3/unmute
"""
PAGES = """
/ /account /account/orders /orders/7 /posts/7/edit /docs/api/delete /docs/v2/users/delete-user
/reference/rest/v1/files/delete /help/delete-account /en/manual/delete /#/docs/delete /wiki/Delete
/blog/how-to-delete-your-account /blog/delete-account /2021/05/delete-account/ /cancel-culture
/remove-stains /tags/delete /questions/12/how-to-remove-a-file /sql-delete.html /16/delete.html
/lang_delete.html /forms/cancel-subscription.pdf /icons/delete.svg /cancellation-policy /deleted
/docs/delete/guide.pdf /cancel/index.html
/approved-suppliers /search?q=delete /?remove_filter=colour /?delete=0 /archive /archive/2020
/news/archive/2 /2020/archive /messages/archive /watch?v=abc /block/1200 /join /subscribe /buy
/news/2024/update /account-update /product-updates /reports/7 /list?page=2&mode=archive
/index.php?action=view&id=3 /index.php?action=archive /?token=BTC /trash-bags /clear-glass-vase
/products/12/report-card-holder /?nonce=1 /store/lock /items?update=2024
/users/3/watchlist /addressbook?id=3 /deleteditems.php?id=3 /removers /delta/7 /cars/make/7 /set/7
/types/void /unclear /rope?quantity=2 /commit?hash=a1b2c3d4&start=20 /delete-cookies
/projects/ops/issues/14-delete-account /forum/t/delete-user/13 /shop?colour=clear
"""


@pytest.mark.parametrize(
    ("paths", "expected"), [(COMMANDS, True), (PAGES, False)], ids=["act", "keep"]
)
def test_a_command_is_told_from_a_page_about_one(paths, expected):
    assert [path for path in paths.split() if acts(f"https://example.org{path}") != expected] == []


def test_a_host_of_manuals_has_pages_named_after_commands():
    assert not acts("https://docs.example.org/sql/delete")
    assert acts("https://docs.example.org/sql/delete?id=7")
    assert acts("https://docs.example.org/account/delete")


def test_a_page_about_signing_out_does_not_sign_out():
    assert signs_out("https://example.org/account/sign-out")
    assert signs_out("https://example.org/docs/index.php?do=logout")
    assert signs_out("https://docs.example.org/logout") and signs_out("http://a.test/docs/logout")
    assert not signs_out("https://example.org/docs/auth/logout")
    assert not signs_out("https://example.org/how-to-log-out-of-every-device")


def test_a_label_counts_only_if_it_is_a_command_and_no_title():
    for label in ("Delete", "✕ Remove", "Close my account", "Add to cart", "Löschen"):
        assert is_command_label(label, "https://example.org/x/7"), label
    for label in (
        "How to delete a file",
        "Archive",
        "Join",
        "Cancellation policy",
        "Read more",
        "",
    ):
        assert not is_command_label(label, "https://example.org/x/7"), label
    for path in ("/sql-delete.html", "/docs/sql/delete", "/wiki/Delete", "/delete.pdf"):
        assert not is_command_label("DELETE", f"https://example.org{path}"), path
    for path in ("/tickets/11", "/issues/14-delete-account", "/forum/t/delete-user/13"):
        assert not is_command_label("DELETE", f"https://example.org{path}"), path


SIGN_OUTS = """
/logout /logout/ /logout?next=/a /logout/9a8b7c6d5e /users/sign_out /Account/LogOff /wiki/logout
/logga-ut /logg-ut /log-ud /sair /conta/sair/ /saml/single-logout /saml/SingleLogout /logout.html
/logout-all /users/5/force-logout /logout_and_clear_cookies.php /session/destroy /auth/session/end
/api/sessions/destroy/7 /connect/endsession /wiki/logout.action /index.php/Logout /blog/logout
/?logout /?logout=1 /?x=logout /wp-login.php?action=logout&_wpnonce=1 /?route=account/logout
/?q=user/logout /?task=user.logout /index.php?title=Special:UserLogout&returnto=A /#/logout
/wiki/Special:UserLogout /wiki/Spezial:Abmelden /deconnexion /cerrar-sesion /logout;jsessionid=1
/sso/front-channel-logout /account/logout-and-forget-browser /?action=do_frontend_member_logout
"""
ABOUT_SIGNING_OUT = """
/questions/55/logout-not-working /questions/55/logout-redirect /handbook/sign-out-sheet /wiki/Logout
/wiki/Single_logout /index.php?title=Logout /index.php?title=Sign_out_procedure&action=history
/search?q=logout /blog/single-logout /laptop-sign-out-form /t/users-get-logged-out/13
/salir-adelante /how-to-log-out-of-every-device?page=2 /catalog-ut /blog-update
"""


@pytest.mark.parametrize(
    ("paths", "expected"), [(SIGN_OUTS, True), (ABOUT_SIGNING_OUT, False)], ids=["leave", "keep"]
)
def test_a_url_that_signs_out_is_told_from_a_title(paths, expected):
    assert [x for x in paths.split() if signs_out(f"https://a.test{x}") != expected] == []


def test_a_label_that_signs_out_is_told_from_a_title():
    def signs(label, path="/x/7", is_in_series=False):
        return is_sign_out_label(label, f"https://a.test{path}", is_in_series=is_in_series)

    for label in ("Log out", "Sign out (Ada Lovelace)", "Not you? Log out", "[Logout]", "退出登录"):
        assert signs(label, is_in_series=True), label
    assert signs("Signed in as Ada - Log out") and signs("Sign out of Acme Widget Portal Pro")
    for label in ("Log out Ada Lovelace", "Sign out of all devices", "Logout redirect"):
        assert signs(label) and not signs(label, is_in_series=True), label
    for label in ("How do I sign out?", "Users logged out", "Why the logout page is so slow"):
        assert not signs(label), label
    assert not signs("Logout", "/tickets/7") and not signs("logout", "/search?q=logout")
    assert not signs("Single logout", "/pages/7/single-logout")


def test_one_sign_out_with_many_return_addresses_is_one():
    assert as_one_sign_out("http://a.test/logout?next=/a") == "http://a.test/logout"
    assert as_one_sign_out("http://a.test/?do=logout&from=a") == "http://a.test/?do=logout"
    assert as_one_sign_out("http://a.test/page?id=7") == "http://a.test/page?id=7"


def test_a_label_that_repeats_a_filters_value_is_no_command():
    assert not is_command_label("Clear", "http://a.test/shop?colour=clear")
    assert not is_command_label("delete", "http://a.test/search?q=delete")
    assert is_command_label("Clear", "http://a.test/cart?x=clear")
    assert is_command_label("Delete", "http://a.test/c.php?m=delete&n=4")


def test_a_command_on_a_named_item_is_told_from_a_title():
    assert is_command_on_an_item("Remove Blue Shirt", "http://a.test/cart/change?line=1", ())
    assert is_command_on_an_item("Remove Blue Shirt", "http://a.test/c?line=1", ["Blue Shirt"])
    assert not is_command_on_an_item("Remove old logo", "http://a.test/topic.php?t=3", ["Home"])
