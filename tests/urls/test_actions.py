"""URLs that are commands, and pages that are only named like them."""

import pytest

from occam_crawler.urls.actions import acts, is_command_label, signs_out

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
