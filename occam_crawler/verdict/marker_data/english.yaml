languages:
  en:
    captcha:
      says:
        - (complete|solve|pass|enter|fill in|fill out) (the|this|a)( following)? (re|h)?captcha
        - complete (the|this) (security check|challenge|puzzle|verification|action below)
        - (type|enter) the (characters|letters|text|code|numbers|symbols) (you see|below|shown|above|(in|from) the (image|picture|box))
        - (prove|confirm|verify|show us|let us know|tell us) (that )?you('re| are) (a |an )?(human|real person|person|not a (ro)?bot)
        - i('m| am) (not a robot|human)
        - press (&|and) hold
        - (slide|drag)~ to (verify|complete the puzzle)
        - select all (images|squares)
        - (click|check|tick) the (box|checkbox) (below )?to
      titles:
        - (re|h)?captcha( (check|required|challenge|verification|page))?
        - are you (a )?(human|(ro)?bot|real person|person)( or a robot)?
        - (human|bot|robot) (verification|check|test)
        - robot or human
        - prove your humanity
        - one more step
        - verification required
      hints:
        - (re|h)?captcha
    challenge:
      says:
        - (checking|verifying|validating) (that )?your (browser|connection|device|request)
        - (checking|verifying) (if|that|whether) (the site connection is secure|you('re| are))
        - verifying you('re| are) (a )?(human|not)
        - (we|while we) (need to |must |have to )?(check|verify|validate) (that )?your (browser|connection|device)
        - your (browser|request|connection) is being (checked|verified|validated)
        - needs to review the security of your connection
        - enable javascript and cookies to continue
        - enable js and disable any ad ?blocker
        - making sure (that )?you('re| are) (not a (ro)?bot|human)
        - this process is automatic
        - you will be connected to~ (moment|shortly)
        - you will be connected to \S+ in just a moment
        - performing (a )?security (check|verification)
        - (ddos|bot) protection by
        - you are (now )?in (line|the queue)
        - (saved|holding|hold|keep|lose) your (place|spot) in (line|the queue)
        - you('ve| have| are|'re)~ (placed|put|waiting|now) in (a|the|our)( virtual)? (queue|line|waiting room)
        - (due to|because of)~ (heavy|high|increased)~ (traffic|demand|volume)~ (wait|queue|try again)
      titles:
        - just a (moment|second|sec)
        - one moment
        - (browser|security|connection) (verification|checkpoint|integrity check|validation)
        - browser check
        - client challenge
        - challenge validation
        - robot challenge screen
        - virtual waiting room
      hints:
        - security check
        - please wait
        - ray id
        - enable cookies
        - (estimated wait|waiting room|in the queue)
    block:
      says:
        - your~ (request|access|ip|address|connection|visit|browser|session|traffic|network)~ (has|have|was|is|were)( been| being)?( temporarily| permanently| automatically| now)? (blocked|denied|rejected|banned|restricted|refused|suspended|limited|flagged|blacklisted|declined|stopped|paused|throttled)
        - your (request|access|ip|ip address|connection|visit|browser|session|traffic|network) (has|was|is)( been| being)?( temporarily| permanently| automatically)? (blocked|denied|rejected|banned|restricted|refused|suspended|limited|flagged|blacklisted|declined|stopped|paused|throttled)
        - (this|the) (request|requested url|url you requested) (has been|was|is) (blocked|denied|rejected|refused)
        - you('ve| have| are|'re)( been| being)?( temporarily| permanently)? (blocked|banned|rate[- ]limited|denied access|locked out)
        - access to (this|the|our)~ (has been|was|is)( temporarily| currently)? (denied|blocked|restricted|forbidden|limited|prohibited|not allowed|paused)
        - you (don't|do not) have (the )?(permission|authori[sz]ation|access) to (access|view|see|this)
        - you('re| are) (not (allowed|authori[sz]ed|permitted)|unable) to (access|view|see)
        - (detected|noticed|seen|seeing|observed|spotted|received|receiving|identified)~ (unusual|suspicious|automated|abnormal|irregular|excessive|malicious|atypical)~ (traffic|activity|requests|behaviou?r|access|patterns?)
        - (unusual|suspicious|automated|abnormal|irregular) (traffic|activity|requests|behaviou?r|queries)~ (from|on) your
        - (you|your [a-z]+( [a-z]+)?|this (visit|request|session|connection|browser|traffic))~ (looks?|looked|seems?|seemed|appears?|appeared|resembles?|resembled|behaves?|may be|might be|could be|suggests?)~ (automated|automatic|automation|(ro)?bots?|scripted|a script|scraper|crawler|non-human)
        - (you|your [a-z]+) (looks?|seems?|appears?|resembles?|may be|might be)~ (automated|automation|(ro)?bots?|scripted|a script|scraper|crawler|non-human)
        - (think|believe|suspect|thinks|believes|suggests|flagged|identified|mistaken|mistook)~ (you|your)~ (automated|automation|(ro)?bot|script|scraper|crawler)
        - (requests?|traffic|activity|visits?) from your~ (automated|automation|(ro)?bots?|script|software|program)
        - (this|these|your|the) (visit|requests?|traffic|activity|session|connection)~ (is|are|was|be|being|came|comes?|coming) (probably |likely |most likely )?(automated|from (an? )?(automated|(ro)?bot|script))
        - (appears?|seems?|looks?) (to|like)~ (from|using|be) (an? )?(automated (tool|program|software|client|visitor|browser|system|script)|(ro)?bot)
        - (automated|bot|robot|scripted) (access|requests|traffic|tools|visitors|clients|browsing)~ (not (allowed|permitted|welcome)|prohibited|blocked|forbidden)
        - we (do not|don't|cannot|can't) (allow|permit|serve|accept) (automated|bots|robots|scrap)[a-z]*
        - we('ve| have| had to)?( had to| temporarily)? (block|blocked|pause|paused|restrict|restricted|limit|limited|suspend|suspended) (your|this) (access|request|visit|ip|connection|session)
        - (we|we're|we are) (can't|cannot|unable to|not able to|won't be able to) (let you|give you access|show you (this|the) (page|site|content))
        - (you|your [a-z]+) (have |has |are |is )?(sent|made|sending|making|exceeded)~ (too many requests|rate limit|request limit)
        - too many requests from your
        - (not available|unavailable|not accessible|isn't available)~ (in|from) (your|most european) (country|countries|region|location|area|territory)
        - not available to~ outside
        - (owner|administrator) of this (web)?site~ (banned|blocked)
        - using a security service to protect itself
        - incapsula incident id
        - (access|visit)[a-z]*~ from a country belonging to
        - (access|content|site|service|website|page) (is |has been )?(currently )?(restricted|blocked|disabled|denied) (in|from|for) your
        - (disable|turn off|pause) your ad ?blocker~ to (continue|access|view|read)
        - (enable|allow) cookies~ to (continue|access|view|proceed)
        - (disable|turn off) your (vpn|proxy)
        - (large|high) (volume|number) of requests from your
        - (have been|was|were) (identified|detected|flagged) as (a |an )?((ro)?bot|automated|malicious|spam|potential)
        - (potential|possible) (attack|threat|security risk)~ (detected|blocked)
        - (triggered|tripped)~ (security|firewall|bot detection)
        - your support id is
        - (blocked|denied|rejected) (by|due to|because of|for)~ (firewall|waf|security (polic[a-z]+|rules?|service|reasons|system)|mod_?security)
        - (not able|unable) to (serve|service|offer|provide|support)~ (customers|visitors|users|readers)~ (outside|in the e[eu]|in europe|from)
        - (site|website|content|service) is~ (only (available|accessible)|(available|accessible) only) (in|to|from|within)
        - (site|website|content|service) is~ (not available|unavailable|not accessible)~ (outside|in (the )?(eu|eea|europe)|to (eu|european|international))
        - (browser|you)~ (not|n't) (support|accept|allow)[a-z]* cookies
        - cookies (must be|need to be|are not|have been|are) (enabled|disabled|turned off)~ (to|please|in order)
        - \d{1,2}\.[0-9a-f]{6,8}\.1\d{9}\.[0-9a-f]{4,8}
        - (not|don't|doesn't|isn't|aren't|unable to)~ (accessible|operate|do business)~ (in|from) your (country|region|location|area|territory)
        - (accessing|visiting|connecting)~ from a (country|region|location|jurisdiction|territory) (that|where|which|in which)
        - (site|website|[a-z]+\.com)~ (intended|meant)( only)? for (customers|residents|users|visitors|people) (in|of)
      titles:
        - access (is |has been )?(temporarily )?(denied|blocked|restricted|forbidden|limited|not allowed)
        - (request|ip|ip address|page|web page) (was |is )?(blocked|rejected|denied|unsuccessful|banned)
        - 403\W*(error\W*)?forbidden
        - (error|http|http status) 403
        - (unusual|suspicious) (traffic|activity)( detected)?
        - (bot|automated (access|traffic)) detected
        - attention required
        - pardon (our|the) interruption
        - (451\W*)?unavailable for legal reasons
        - (406\W*)not acceptable
        - permission denied
        - (site|website|content) (is )?(blocked|restricted)
        - too many requests
        - rate limit (exceeded|reached)
        - the request could not be satisfied
        - unauthori[sz]ed (access|request|activity)( (blocked|detected))?
        - cookies (are )?(required|disabled)
        - (not available|unavailable) in your (country|region)
        - (you are )?not authori[sz]ed
        - (security|firewall) (violation|block)
      hints:
        - forbidden
        - blocked
        - '403'
        - not acceptable
        - (automated|automation|automatically generated)
        - ((ro)?bots?|scrapers?|crawlers?|a script|scripted|non-human)
        - (your|this|these) (visit|requests?|traffic|connection|browser|session|network|activity)
        - (unusual|suspicious|abnormal)
        - (cannot|can't|unable to|could not|couldn't|won't) (show|serve|display|let|give|allow|tell|confirm|verify)
        - (paused|restricted|limited|suspended|denied|declined) (this|your|access|the page)
        - (you('re| are)|is) (a |an )?(real |actual |genuine )?(person|human|visitor)
        - (try again|come back) (later|in|shortly)
        - (contact|write to|email|reach out to|get in touch with)~ (support|administrator|webmaster|help ?desk)
        - (we('re| are)( very| so)? sorry|we apologi[sz]e)
        - (?<![0-9.])[0-9]{1,3}(\.[0-9]{1,3}){3}
        - (reference|incident|support|request|event|block) (id|number|code)
        - 'reference #'
        - your ip
        - (vpn|proxy)
        - (in error|a mistake|by mistake)
        - (getting|seeing|received|receiving|reached) this (message|page|error)
    login:
      says:
        - (log|sign) ?(in|on)( or [a-z]+( [a-z]+){0,2})? to (continue|view|see|read|access|proceed|keep reading)
        - you (must|need to|have to|will need to|'ll need to) (be )?(log(ged)?|sign(ed)?)[ -]?(in|on)(?! to (post|leave|comment|reply|add|write|rate|vote))
        - (subscribe|register) to (continue|keep) reading
        - (this|the) (page|content|article|area|story|post|site) is~ (members|subscribers|registered users|logged[ -]in users)
        - (this|the) (page|content|post|site|store) is (password[ -]protected|private)
        - your session has (expired|timed out|ended)
        - (please|kindly) (log|sign)[ -]?(in|on) (first|below)
      titles:
        - (log|sign)[ -]?(in|on) (is )?required
        - (authentication|authori[sz]ation) required
        - 401\W*unauthori[sz]ed
        - (members|subscribers) only
      hints:
        - (log|sign)[ -]?(in|on)
        - forgot(ten)? (your )?password
        - (remember me|stay signed in|keep me (signed|logged) in)
        - (continue|sign in|log in) with (google|apple|microsoft|facebook|github|sso|email)
        - (account|admin|client|customer|member|secure|staff|user)s? (log|sign)[ -]?(in|on)
        - (log|sign)[ -]?(in|on)(to| to| with)( your| my)? [\w.]+( account)?
        - (log|sign)[ -]?in ?(/|or|&) ?(register|sign[ -]?up|create( an)? account)
        - (lost|reset) (your )?password
    consent:
      says:
        - (to continue|to proceed|before you continue|before continuing|to (access|view|use|enter) (this|our|the))~ (accept|agree|consent)
        - (accept|agree|consent)~ (cookies|terms|privacy|tracking)~ to (continue|proceed|access|view|enter|read)
        - (accept|allow) (all )?cookies to (continue|proceed|access|view|enter|read)
        - we and our( [0-9]+)? partners~ (store|use|process)
        - (you must be|are you|confirm (that )?you are) (at least |over )?(18|19|21|of legal)
      titles:
        - before you continue( to [a-z.]+( [a-z]+)?)?
        - we (value|respect|care about) your privacy
        - your privacy( choices| matters)?
        - (cookie|privacy) (consent|wall|gate)
        - consent required
        - age (verification|gate|check)
      hints:
        - (we|this (web)?site) uses? cookies
        - (accept|agree|allow all|got it)
        - (reject|decline|refuse)
        - (cookies|consent)
        - manage (cookies|preferences|options|privacy settings)
    not_found:
      says:
        - (page|file|article|document|url|content|resource|product|post|item|link|address)~ (you('re| are| were)? (looking for|requested|asked for|tried to [a-z]+|trying to [a-z]+)|you have requested)~ (not|n't|cannot|no longer|removed|moved|deleted|unavailable|missing|gone|doesn't|can't|couldn't|isn't|wasn't)
        - (this|that|the|the requested|requested) (page|url|article|product|post|resource|content|file|listing|video|item|job)( \S+)? (does not|doesn't|no longer|could not be|couldn't be|cannot be|can't be|can not be|was not|wasn't|is not|is no longer|isn't) (exists?|found|located|available)
        - (can't|cannot|couldn't|could not|unable to|didn't|did not)( seem to)? (find|locate) (the|that|this|what) (page|article|product|post|file|content|requested|you)
        - (this|that|the) (page|article|post|listing|content|link|video) has (been (removed|deleted)|expired)
        - there( is|'s) (no (such )?page|nothing) (at|with|here)
        - we (looked|searched) (everywhere|high and low)
        - (link|url) you (followed|clicked)~ (broken|removed)
        - nothing (was )?found at this location
        - (page|url|file|link)~ (you('re| are| were| have)? (looking|searching|trying|seeking|attempting|requested|entered|typed))~ (not|n't|cannot|no longer|removed|moved|missing)
        - (page|url)~ (seems|appears) to (be missing|have (moved|gone|disappeared|vanished))
        - (this|that|the) page (is|has gone) missing
        - (can't|cannot|couldn't|could not|unable to)( seem to)? (find|locate) (a|any|your) (page|match for that)
        - you('ve| have)? (found|reached|hit|followed|landed on) a (broken link|dead end|dead link|page that (does not|doesn't|no longer))
        - (requested|specified) (page|url|file|resource|document|object)~ (not|n't|cannot)~ (found|exist|available)
        - no (web ?)?(page|site) (was |is )?(found|configured) (at|for)
        - (news|article|story|post|page|account|profile|blog|journal) (was|has been) (deleted|removed|suspended)
        - (user|account|profile|channel) (does not|doesn't) exist
      titles:
        - (404\W*)?((page|file|article|product|post|content|document|object|resource|site|url) )?not found
        - (error|http|http status) 404
        - 404 (error|page)
        - page (does not exist|doesn't exist|unavailable|missing|cannot be found|not available)
        - no such page
        - nothing (found|here)
        - (page|file) (can't|could not|couldn't|can not) be (found|displayed)
        - (invalid|unknown|missing) (page|url)
      hints:
        - '404'
        - (code|status|error) ?:? ?404
        - (back|return|go) to (the |our )?home ?(page)?
        - (mistyped|misspell?[a-z]+|typed the (address|url)|check the (url|address|spelling)|broken link)
        - (may|might) have been (moved|removed|deleted)
        - (looks like|seems) you('re| are)? lost
    parked:
      says:
        - (this|the) (domain|website)( name)?( \S+)? (is|may be|might be) (for sale|parked|available for (sale|purchase))
        - \S+\.[a-z]+ (is|may be) for sale
        - (buy|purchase|get|inquire about) this domain
        - (this|the) domain( name)? (has expired|is expired|(has been|was)( recently| just)? registered)
        - (page|domain) is parked
        - this account has been suspended
        - if you see this page, the nginx web server is successfully installed
        - this is the default (welcome|web|index) page
        - (site|website|page|domain) is (currently |still )?(under construction|coming soon)
        - future home of
        - (site|website|blog|store|account) (has been|is|was)( temporarily)? (suspended|deactivated|disabled|archived or suspended)
      titles:
        - (domain (is )?(for sale|parked|expired)|parked domain)
        - account suspended
        - welcome to nginx
        - it works
        - (site |website )?under construction
        - apache2? [a-z]+ default page
        - default web ?site page
        - (web ?site|site) (coming soon|expired|suspended)
        - iis windows( server)?
        - test page for the [a-z0-9 ]+ server( on [a-z ]+)?
      hints:
        - related searches
    error:
      says:
        - there (was|were) (a problem|an error|errors) (with|in|sending|submitting) your (form|submission|message)
        - (site|website|service|server|page|system|store) is (currently |temporarily )+(unavailable|down|offline|not available|overloaded|undergoing)
        - (down|offline|closed|unavailable) for (scheduled |planned |routine )?maintenance
        - (we are|we're|is) (currently )?(undergoing|performing|doing) (some )?(scheduled |planned |routine )?maintenance
        - (we are|we're) (currently )?(experiencing|having) (some )?technical (difficulties|problems|issues)
        - server (encountered|has encountered) an (internal |unexpected )?error
        - an (unexpected |internal |unknown )?error (has )?occurred
        - error establishing a database connection
        - there has been a critical error on
        - guru medi(t)?ation
        - something went wrong on our (end|side)
        - something (has gone|went) wrong~ (try again|reload|refresh)
        - (unable to|could not|cannot) (service|process|complete|handle) your request
        - (fatal|parse) error ?:~ (in|on line)
        - 'application error: a (client|server)-side exception'
        - (problem|error|issue|difficulty|trouble)( occurred)?( while| in| with)? (processing|loading|displaying|serving|handling) (your|this|the) (request|page)
        - (site|website|page|service|system|application) (you|is|will)~ (temporarily|currently|presently) (unavailable|down|offline|not available|being (updated|upgraded))
        - (we are|we're) (currently )?(updating|upgrading|making (some )?(improvements|updates) to) (our|the|this) (site|website|system)
        - (your|the) request (could not|cannot|can't|couldn't) be (processed|completed|fulfilled|served)
        - (we('ve| have)?|system has|application has) (encountered|experienced|run into|hit) (an?|some) (unexpected |technical |temporary )?(error|problem|issue|snag)
      titles:
        - (50[0-9]\W*)?(internal )?server error
        - (50[0-9]\W*)?service (is )?(temporarily )?unavailable
        - (50[0-9]\W*)?(bad gateway|gateway time-?out)
        - (error|http|http status) 5[0-9][0-9]
        - something went wrong
        - (database|application|runtime|unexpected) error
        - (site |website )?(under|down for) maintenance
        - maintenance mode
        - we('ll| will) be (right )?back( soon| shortly)?
        - temporarily unavailable
        - web server is down
        - whitelabel error page
        - server error in '.*' application
        - (400\W*)?bad request
        - (proxy|connection|origin dns|configuration|system|service|internal|technical) (error|failure)
        - (connection|request) timed out
        - (bandwidth|resource) limit (is )?(exceeded|reached)
        - (site|website) (is )?(offline|unavailable|temporarily closed)
        - (generic |general |custom )?error page
        - (page|system|service) (is )?(currently |temporarily )?(unavailable|not available)
        - technical difficulties
        - (error )?50[0-9] (backend (fetch failed|is unhealthy|unavailable)|first byte timeout|service unavailable)
      hints:
        - error ?(page)?
        - maintenance
        - try again later
        - apologi[sz]e for (the|this|any) inconvenience
        - sorry for (the|any) inconvenience
        - (system|site) administrator
        - (scheduled|planned|system|site|website) (maintenance|outage|downtime)
        - (unavailable|(not|isn't) (currently )?(available|accessible|working)|only available|offline)
        - (unable to|cannot|can't|could not|couldn't|failed to) (be )?(access|load|display|process|complete|connect|reach|open|serve|show|handle)(e?d)?
        - (a|some|the) (technical |temporary )?(problem|glitch|hiccup|outage|malfunction|failure)
        - (went|gone) wrong
        - inconvenience
    shell:
      says:
        - (enable|turn on|activate|allow) javascript
        - (requires?|needs?) javascript
        - javascript (is|must be|seems to be|appears to be|needs to be) (required|disabled|enabled|turned (on|off)|not (enabled|available|supported))
        - (work|run|function)( properly)? without javascript
        - (browser|you) (is not supported|is unsupported|does not support (javascript|frames))
        - you (are being|will be) (automatically )?redirected
        - if you('re| are) not (automatically )?redirected
        - (please wait|hang on|hold on|hang tight) while
        - (requires|needs) a (more (current|recent|modern)|newer|modern) (web )?browser
        - (using|have) a (web )?browser that (is not|isn't) supported
        - click here if~ (not redirected|blank|does not load|nothing happens)
        - (document has|object) moved( to)? here
      titles:
        - (30[1278]\W*)?(moved (permanently|temporarily)|(object|document) moved|(temporary|permanent) redirect)
        - (302\W*found|303\W*see other)
        - (please )?(update|upgrade) your browser
        - (unsupported browser|browser not supported)
      hints:
        - loading
        - redirecting
        - (initiali[sz]ing|fetching)
        - please wait
