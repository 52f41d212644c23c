# Plain text, matched without regard to case. Bot defences come before CDNs, because the first
# vendor that a response's headers name becomes its waf_hint.
vendors:
  datadome:
    headers: [x-datadome, "datadome=", "server: datadome"]
    sensors: [js.datadome.co, ddjskey]
    challenge: [captcha-delivery.com/i.js, captcha-delivery.com/interstitial]
    captcha: [captcha-delivery.com/c.js, captcha-delivery.com/captcha]
  human:
    headers: ["_pxhd=", "_px3=", "_pxvid=", "x-px-"]
    sensors: [_pxappid, px-cloud.net, perimeterx.net]
    captcha: [px-captcha, captcha.px-cdn.net, captcha.px-cloud.net, captcha.perimeterx.net]
  kasada:
    headers: [x-kpsdk-, "kp_uidz"]
    sensors: [kpsdk]
    challenge: ["/ips.js?", kpsdk.scriptstart]
  imperva:
    headers: ["x-iinfo:", incap_ses_, visid_incap_, "x-cdn: imperva", "x-cdn: incapsula"]
    sensors: [_incapsula_resource, reese84]
    challenge: ["_incapsula_resource?swjiylwa=5074a744", onprotectioninitialized, distil_ident_block]
    captcha: ["_incapsula_resource?cwudnsai", "_incapsula_resource?swudnsai", distilcaptchaform, distil_r_captcha]
  radware:
    headers: [__uzma=, __uzmb=]
    sensors: [perfdrive.com/aperture]
    captcha: [captcha.perfdrive.com, validate.perfdrive.com]
  f5:
    headers: ["server: bigip", "server: big-ip", bigipserver, "set-cookie: ts01", "server: volt-adc"]
    sensors: [/tspd/]
    challenge: ['window["bobcmn"]', 'window["failureconfig"]']
  anubis:
    headers: [anubis-auth, anubis-cookie]
    challenge: [anubis_challenge, /.within.website/x/cmd/anubis]
    block: [/anubis/static/img/reject.]
  aws_waf:
    headers: [x-amzn-waf-, aws-waf-token]
    sensors: [awswaf.com, awswafintegration]
    challenge: ["x-amzn-waf-action: challenge", gokuprops]
    captcha: ["x-amzn-waf-action: captcha", captchascript.rendercaptcha]
  sucuri:
    headers: [x-sucuri-, "server: sucuri"]
    challenge: [sucuri_cloudproxy_js]
    block: ["x-sucuri-block:", sucuri.net/sucuri-firewall-block]
  ddos_guard:
    headers: ["server: ddos-guard", __ddg]
    challenge: [ddos-guard/js-challenge, check.ddos-guard.net/check.js]
    captcha: [ddg-captcha]
  stackpath:
    headers: [x-sp-waf, "x-sp-url:", "sp_lit="]
    challenge: ["sbbgscr", "sbbloadscript", "/sbbi/?sbbpg="]
  qrator:
    headers: ["server: qrator", qrator_]
    challenge: [/__qrator/qauth]
  servicepipe:
    headers: ["spid=", "spsc="]
    challenge: [servicepipe.ru/static/, /exhkqyad]
  variti:
    headers: ["server: variti", "ipp_uid="]
    challenge: [ipp_sign=]
  reblaze:
    headers: ["rbzid=", "server: rhino-core-shield"]
    challenge: [window.rbzns]
  siteground:
    challenge: [/.well-known/sgcaptcha, "sg-captcha: challenge"]
  safeline:
    challenge: [/.safeline/challenge]
    block: [/.safeline/static]
  queue_it:
    challenge: [queue-it.net/app/, queueviewmodel]
  wordfence:
    block: [wordfence.com/help/?query=locked-out]
  vercel:
    challenge: ["x-vercel-mitigated: challenge", .well-known/vercel/security]
  fastly:
    checks: ["/_fs-ch-"]
  bunny:
    headers: [bunny_shield, "server: bunnycdn"]
    sensors: [/.bunny-shield/]
    challenge: [/.bunny-shield/assets/shield-challenge, /.bunny-shield/assets/challenge, shield-templates-prod.b-cdn.net]
  azure_waf:
    headers: [azwaf_jsclearance, "x-azure-ref:", "server: microsoft-azure-application-gateway"]
    challenge: [/.azwaf/jsc/, azure waf js challenge]
    captcha: [/.azwaf/captcha/]
  alibaba:
    headers: ["acw_tc=", "acw_sc__v", "aliyungf_tc="]
    challenge: [acw_sc__v2, aliyun_waf_aa]
    block: [errors.aliyun.com]
  akamai:
    headers: ["server: akamai", "_abck=", "ak_bmsc=", "bm_sz=", "akamai-grn:", x-akamai-]
    sensors: [/akam/1, bazadebezolkohpepadr]
    challenge: [sec-if-cpt-container, sec-cpt-if, "bm-verify=", /_sec/verify]
    checks: [/_sec/cp_challenge]
  cloudflare:
    headers: ["cf-ray:", "server: cloudflare"]
    sensors: [/cdn-cgi/challenge-platform/]
    challenge:
      - "cf-mitigated: challenge"
      - _cf_chl_opt
      - cf-browser-verification
      - jschl_vc
      - jschl-answer
      - cf-im-under-attack
      - cf-challenge-running
      - /orchestrate/chl_page
    captcha: [/cdn-cgi/l/chk_captcha, __cf_chl_captcha_tk__, cf-captcha-container]
    block: ['data-translate="block_headline"', 'data-translate="blocked_why_headline"']
    error: [cf-browser-status, cf-host-status]
  cloudfront:
    headers: ["x-amz-cf-id:", "server: cloudfront", from cloudfront]
  google:
    captcha: [/sorry/image, 'action="captcharedirect"', solvesimplechallenge]
    challenge: [/httpservice/retry/enablejs]
    consent: ['action="https://consent.google.', 'action="https://consent.youtube.']
  amazon:
    captcha: [/errors/validatecaptcha]
  yandex:
    widgets: [smart-captcha]
    captcha: [/checkcaptcha, /showcaptcha]
  recaptcha:
    widgets: ['class="g-recaptcha"', "class='g-recaptcha'", "class=g-recaptcha", /recaptcha/api2/anchor, grecaptcha.render, /recaptcha/api/challenge]
  hcaptcha:
    widgets: [h-captcha, hcaptcha.com/captcha]
  turnstile:
    widgets: [cf-turnstile, turnstile.render]
  other_captcha:
    widgets: [funcaptcha, arkoselabs.com, geetest, frc-captcha, altcha-widget, mtcaptcha, 'name="captcha', 'id="captcha', 'class="captcha', captcha.png, captcha.jpg, captcha.php, "/captcha?", "/captcha/"]
  consent_manager:
    consent: [class="consent-form", myprivacy.dpgmedia., consent.yahoo.com/v2/collectconsent]
  domain_parking:
    parked: [sedoparking.com, parkingcrew.net, parking-lander, data-adblockkey, "window.park =", /adsense/domains/caf.js, 'location.href="/lander"', parklogic.com, domainparking]
