languages:
  de:
    captcha:
      says:
        - (bestätigen|beweisen|zeigen)~ (ein mensch|kein (ro)?bot(er)?)
        - ich bin (kein roboter|ein mensch)
        - geben sie die~ zeichen
      titles:
        - sind sie ein (mensch|roboter)
        - sicherheitsabfrage
    challenge:
      says:
        - ihr browser wird (überprüft|geprüft)
        - (überprüfung|prüfung) ihres browsers
        - wir (überprüfen|prüfen) ihren browser
        - sicherheit ihrer verbindung (über)?prüfen
      titles:
        - (nur )?einen (moment|augenblick)
        - sicherheits(über)?prüfung
      hints:
        - warte(raum|schlange)
    block:
      says:
        - (ihre?|deine?) (anfrage|zugriff|zugang|ip|ip-adresse)~ (blockiert|gesperrt|abgelehnt|abgewiesen|verweigert|unzulässig)
        - sie (wurden|sind) (vorübergehend )?(blockiert|gesperrt)
        - (ungewöhnliche|verdächtige|automatisierte)[nr]? (datenverkehr|aktivität(en)?|zugriffe?|anfragen)~ (festgestellt|erkannt)
        - sie haben keine berechtigung
        - in ihre[mr] (land|region) nicht verfügbar
      titles:
        - zugriff (verweigert|blockiert|gesperrt|verboten|nicht erlaubt)
        - zu viele anfragen
    login:
      says:
        - (melden sie sich|melde dich|loggen sie sich) (bitte )?(an|ein),? um
        - sie müssen~ (angemeldet|eingeloggt|anmelden)
      hints:
        - (anmelden|anmeldung|einloggen)
        - passwort vergessen
        - (kunden|benutzer|mitglieder)-?(login|anmeldung)
    consent:
      says:
        - wir und unsere( [0-9]+)? partner
        - mit werbung (und tracking )?(weiter)?(lesen|nutzen)
        - (zustimmen|akzeptieren|einverstanden) und weiter
      titles:
        - bevor (sie|du)~ (weitergehen|fortfahren|weitergehst|fortfährst)
        - (cookie|datenschutz)-?einstellungen
      hints:
        - alle (akzeptieren|ablehnen)
        - wir verwenden cookies
    not_found:
      says:
        - seite~ (nicht gefunden|existiert (leider )?nicht|gibt es (leider )?nicht|nicht (mehr )?(vorhanden|verfügbar|finden))
        - (seite|url|adresse|dokument|inhalt|datei)~ (konnte|kann|wurde)~ nicht (gefunden|angezeigt|aufgerufen)
        - (konnten|können)~ seite~ nicht finden
      titles:
        - (seite )?(wurde )?nicht gefunden
        - fehler 404
    parked:
      says:
        - domain~ (steht zum verkauf|kaufen|erwerben)
        - hier entsteht (in kürze )?eine neue (internetpräsenz|website|webseite)
    error:
      says:
        - (vorübergehend|derzeit|zurzeit|momentan) (leider )?nicht (erreichbar|verfügbar)
        - ein (unerwarteter |technischer )?fehler (ist )?aufgetreten
        - (wegen|aufgrund)~ wartungsarbeiten
        - (etwas (ist )?schief ?(gelaufen|gegangen)|technische (störung|probleme))
      titles:
        - wartungs(arbeiten|modus)
        - (interner )?serverfehler
        - fehlerseite
      hints:
        - fehler
        - (nicht (erreichbar|möglich)|störung|wartung)
    shell:
      says:
        - (aktivieren sie|aktiviere)( bitte)? javascript
        - javascript (aktivieren|ist deaktiviert|wird benötigt)
      hints:
        - (wird geladen|lädt|laden)
  fr:
    captcha:
      says:
        - (confirmez|prouvez|vérifiez|confirmer|prouver|vérifier|assurer) que vous (êtes (bien )?(un )?(être )?humain|n'êtes pas un robot)
        - je ne suis pas un robot
        - (saisissez|recopiez|entrez) les caractères
      titles:
        - êtes-vous un (humain|robot)
    challenge:
      says:
        - (vérification de|vérifions) votre (navigateur|connexion)
        - vérifier la sécurité de votre connexion
      titles:
        - un instant
        - vérification (en cours|de sécurité)
      hints:
        - (salle|file) d'attente
    block:
      says:
        - votre (requête|demande|accès|adresse ip|ip|connexion)~ (bloquée?|refusée?|rejetée?|bannie?|restreinte?)
        - vous avez été (bloqué|banni)e?
        - (détecté|constaté)~ (trafic|activité|comportement) (inhabituel(le)?|suspecte?|exceptionnel|anormale?|automatisée?)
        - vous n'(avez pas (la permission|l'autorisation|le droit)|êtes pas autorisé)
        - pas (disponible|accessible) (dans|depuis) votre (pays|région)
      titles:
        - accès (refusé|interdit|bloqué|restreint|non autorisé)
        - trop de requêtes
    login:
      says:
        - (connectez|identifiez)-vous pour
        - vous devez (être connecté|vous (connecter|identifier))
        - réservé aux (abonnés|membres)
      hints:
        - (connexion|se connecter|s'identifier|identification|connectez-vous|identifiez-vous)
        - mot de passe oublié
        - (authentification|identifiant oublié)
    consent:
      says:
        - (nous et nos|avec nos)( [0-9]+)? partenaires
        - accepter (les cookies )?et continuer
        - continuer sans accepter
      titles:
        - avant (de continuer|d'accéder à [a-z]+)
      hints:
        - tout (accepter|refuser)
        - nous utilisons des cookies
    not_found:
      says:
        - page~ (n'existe (pas|plus)|est introuvable|n'a pas été trouvée|n'est plus disponible|pas pu être trouvée)
        - (pas|impossible de|pouvons|parvenons)~ trouv(er|é)~ page
      titles:
        - page (non trouvée|introuvable|inexistante)
        - erreur 404
    parked:
      says:
        - domaine~ (à vendre|en vente)
      titles:
        - site en construction
    error:
      says:
        - (temporairement|momentanément|actuellement) (indisponible|inaccessible|en maintenance)
        - une erreur~ (est survenue|s'est produite)
        - (en cours de|pour|opération de) maintenance
        - (problème|incident) technique
      titles:
        - site en maintenance
        - erreur (interne du )?serveur
        - service indisponible
        - page d'erreur
      hints:
        - erreur
        - (indisponible|inaccessible|un problème|impossible de)
    shell:
      says:
        - (activer|activez) (le )?javascript
      hints:
        - chargement
  es:
    captcha:
      says:
        - (verifica|verifique|confirma|confirme|demuestra|demuestre|comprobar|verificar) que (usted )?((eres|es) (un )?(ser )?humano|no (eres|es) un robot)
        - no soy un robot
        - (escribe|escriba|introduce|introduzca) los caracteres
      titles:
        - eres (un )?(humano|robot)
    challenge:
      says:
        - (comprobando|verificando|revisando) (tu|su) (navegador|conexión)
        - revisar la seguridad de (tu|su) conexión
      titles:
        - un momento
        - verificación de seguridad
      hints:
        - sala de espera
    block:
      says:
        - (tu|su) (solicitud|petición|acceso|ip|dirección ip)~ (bloquead|denegad|rechazad|restringid)[oa]
        - has? sido bloquead[oa]
        - (detectado|recibido|recibiendo)~ (tráfico|actividad|solicitudes) (inusual|sospechos[oa]s?|automatizad[oa]s?)
        - no tienes? permisos? para (acceder|ver)
        - no está disponible en (tu|su) (país|región)
      titles:
        - acceso (denegado|bloqueado|restringido|prohibido)
        - (solicitud|petición) (bloqueada|rechazada)
        - demasiadas (solicitudes|peticiones)
    login:
      says:
        - (inicia|inicie) sesión para
        - (debes?|necesitas?|tienes? que) iniciar sesión
      hints:
        - (iniciar?|inicio de) sesión
        - (acceder|ingresar)
        - olvid[a-zó]+ (tu|su|la|mi) contraseña
        - (identif[ií]cate|identificarse|identificación|acceso( de)? (usuarios|clientes))
    consent:
      says:
        - nosotros y nuestros( [0-9]+)? socios
        - aceptar y continuar
      titles:
        - antes de (continuar|ir a [a-z]+)
      hints:
        - (aceptar|rechazar) tod[oa]s?
        - (usamos|utilizamos) cookies
    not_found:
      says:
        - página~ (no existe|no (se ha|ha sido|fue|pudo ser) encontrad[oa]|no se (encuentra|encontró|puede encontrar)|ya no (existe|está disponible))
        - no (hemos podido|pudimos|podemos|se puede|se pudo) encontrar la página
        - no (encontramos|se encontró|se ha encontrado) la página
        - (página|recurso|contenido|url)~ (solicitad[oa]|que (buscas?|estás? buscando))~ no
      titles:
        - (página )?no encontrad[oa]
    parked:
      says:
        - dominio~ (en venta|a la venta)
      titles:
        - (sitio |página )?en construcción
    error:
      says:
        - (temporalmente|momentáneamente) (no disponible|fuera de servicio)
        - no está disponible temporalmente
        - (se ha producido|ha ocurrido|ocurrió) un error
        - (estamos|se encuentra|está)~ (en|de) mantenimiento
        - (algo (salió|ha salido|ha ido) mal|problemas técnicos)
      titles:
        - (sitio )?en mantenimiento
        - error (interno )?del servidor
        - servicio no disponible
        - página de error
      hints:
        - (no (está )?disponible|un problema|no (se puede|se pudo|podemos|ha sido posible))
    shell:
      says:
        - (habilita|habilite|activa|active|habilitar|activar) javascript
      hints:
        - cargando
  pt:
    captcha:
      says:
        - (confirme|verifique|prove|confirmar|verificar) (que|se) (você )?(é (um )?humano|não é um robô)
        - não sou um robô
        - digite os caracteres
    challenge:
      says:
        - (verificando|a verificar) (o )?seu navegador
        - revisar a segurança da sua conexão
      titles:
        - um momento
        - verificação de segurança
    block:
      says:
        - (sua|seu) (solicitação|requisição|pedido|acesso|ip)~ (bloquead|negad|rejeitad|recusad)[oa]
        - você foi bloquead[oa]
        - (detectamos|detectaram|detetámos)~ (tráfego|atividade) (incomum|suspeit[oa]|automatizad[oa])
        - não tem permissão para
        - não está disponível (no seu país|na sua região)
      titles:
        - acesso (negado|bloqueado|proibido|restrito)
    login:
      says:
        - (faça login|inicie sessão|entre) para (continuar|ver|acessar|aceder)
        - precisa (de )?(estar logado|fazer login|iniciar sessão)
      hints:
        - (entrar|iniciar sessão)
        - esquec[a-z-]+ (a |da |sua |minha )*(senha|palavra-passe)
        - (autenticação|identificação|acessar conta)
    consent:
      says:
        - nós e os nossos( [0-9]+)? parceiros
        - aceitar e continuar
      hints:
        - (aceitar|rejeitar) (tudo|todos)
    not_found:
      says:
        - página~ (não existe|não (foi|pôde ser|pode ser) encontrada|não está mais disponível)
        - não (encontramos|conseguimos encontrar|foi possível encontrar) (a|esta|essa) página
        - página~ (solicitada|que (você )?(procura|está procurando|tentou))~ não
      titles:
        - (página )?não encontrad[oa]
        - erro 404
    parked:
      says:
        - domínio~ à venda
    error:
      says:
        - temporariamente indisponível
        - ocorreu um erro
        - (estamos|está|encontra-se) em manutenção
        - algo (deu errado|correu mal)
      titles:
        - (site )?em (manutenção|construção)
        - erro interno (do|no) servidor
        - serviço indisponível
        - página de erro
      hints:
        - erro
        - (indisponível|um problema|não foi possível)
    shell:
      says:
        - (ative|habilite|ativar|habilitar) o javascript
      hints:
        - (carregando|a carregar)
  it:
    captcha:
      says:
        - (verifica|conferma|dimostra|verificare|confermare) (di|che) (essere (un )?(essere )?umano|non (essere|sei) un robot|sei un (essere )?umano)
        - non sono un robot
    challenge:
      says:
        - (controllo|verifica) del (tuo )?browser
        - sicurezza della (tua )?connessione prima
      titles:
        - (solo )?un (momento|attimo)
        - ci siamo quasi
    block:
      says:
        - (tua|tuo) (richiesta|accesso|ip|indirizzo ip)~ (bloccat|negat|rifiutat|respint)[oa]
        - sei stat[oa] bloccat[oa]
        - rilevato~ (traffico|attività) (insolit|sospett|anomal)[oa]
        - non (hai|disponi de)~ (permess[oi]|autorizzazion[ei])
        - non è disponibile nel tuo paese
      titles:
        - accesso (negato|bloccato|vietato|non consentito)
    login:
      says:
        - (accedi|effettua (il login|l'accesso)) per
        - devi (accedere|effettuare (il login|l'accesso))
      hints:
        - (accedi|accesso)
        - password dimenticata
    consent:
      says:
        - noi e i nostri( [0-9]+)? partner
        - accetta e continua
      titles:
        - prima di continuare( su [a-z]+)?
      hints:
        - (accetta|rifiuta) tutt[oi]
    not_found:
      says:
        - pagina~ (non esiste|non è (stata trovata|più disponibile|disponibile))
        - (impossibile|riusciamo a) trovare la pagina
        - pagina~ (richiesta|cercata|che (stai|sta|stavi) cercando)~ non
      titles:
        - pagina non trovata
        - errore 404
    parked:
      says:
        - dominio~ in vendita
      titles:
        - sito in costruzione
    error:
      says:
        - (temporaneamente|momentaneamente) non (disponibile|raggiungibile)
        - si è verificato un errore
        - qualcosa è andato storto
      titles:
        - sito in manutenzione
        - errore (interno )?del server
        - pagina di errore
      hints:
        - errore
        - (non (è )?disponibile|un problema|impossibile)
    shell:
      says:
        - (abilita|attiva|abilitare|attivare) javascript
      hints:
        - caricamento
  nl:
    captcha:
      says:
        - (bevestig|verifieer|bewijs) dat (u|je) (een mens|geen robot)
        - ik ben geen robot
    challenge:
      says:
        - (uw|je) browser wordt gecontroleerd
        - we controleren (uw|je) browser
      titles:
        - (even geduld|een ogenblik( geduld)?)
    block:
      says:
        - (uw|je) (verzoek|aanvraag|toegang|ip|ip-adres)~ (geblokkeerd|geweigerd|afgewezen)
        - (u|je) bent geblokkeerd
        - (u heeft|je hebt) geen (toegang|toestemming)
        - niet beschikbaar in (uw|je) (land|regio)
      titles:
        - toegang (geweigerd|geblokkeerd|verboden)
        - geen toegang
    login:
      says:
        - log in om
        - (u|je) moet (ingelogd zijn|inloggen)
      hints:
        - (inloggen|aanmelden)
        - wachtwoord vergeten
    consent:
      says:
        - wij en onze( [0-9]+)? partners
        - (accepteren|akkoord) en (doorgaan|verder)
      hints:
        - alles (accepteren|weigeren|afwijzen)
    not_found:
      says:
        - pagina~ (bestaat (helaas )?niet|niet (worden )?gevonden|niet (meer )?(vinden|beschikbaar))
      titles:
        - (pagina )?niet gevonden
    parked:
      says:
        - domein(naam)?~ (te koop|gereserveerd|geparkeerd)
    error:
      says:
        - tijdelijk niet (beschikbaar|bereikbaar)
        - er is (een fout opgetreden|iets misgegaan)
        - (bezig met|wegens|vanwege) onderhoud
      titles:
        - foutpagina
      hints:
        - fout
        - (niet (beschikbaar|bereikbaar)|storing|onderhoud)
    shell:
      says:
        - (schakel javascript in|javascript inschakelen)
      hints:
        - (laden|bezig met laden)
  pl:
    captcha:
      says:
        - (potwierdź|udowodnij),? że (jesteś człowiekiem|nie jesteś robotem)
        - nie jestem robotem
        - przepisz (kod|znaki) z obrazka
    challenge:
      says:
        - (sprawdzanie|sprawdzamy|weryfikacja) (twoj[a-ząę]+ )?przeglądark[ię]
    block:
      says:
        - (twoje|twój) (żądanie|zapytanie|dostęp|adres ip)~ (zablokowan|odrzucon)[ey]
        - zostałeś zablokowany
        - wykry[a-złś]+ (nietypow|podejrzan)[yą] (ruch|aktywność)
        - nie masz (uprawnień|dostępu)
      titles:
        - (odmowa|brak) dostępu
        - dostęp (zabroniony|zablokowany)
    login:
      says:
        - zaloguj się,? (aby|żeby)
        - musisz (się zalogować|być zalogowany)
      hints:
        - (zaloguj( się)?|logowanie)
        - nie pamięta(m|sz) hasła
    consent:
      says:
        - my i nasi( zaufani)? partnerzy
    not_found:
      says:
        - stron[ay]~ (nie istnieje|nie została (z|od)naleziona)
        - (nie (udało się|można|możemy) (z|od)naleźć|nie ma takiej)~ strony
      titles:
        - nie (z|od)naleziono( strony)?
        - błąd 404
    parked:
      says:
        - domena~ na sprzedaż
    error:
      says:
        - (chwilowo|tymczasowo) niedostępn[ya]
        - wystąpił (nieoczekiwany )?błąd
        - (prace (techniczne|konserwacyjne|serwisowe)|coś poszło nie tak)
      titles:
        - przerwa techniczna
      hints:
        - błąd
        - (niedostępn[yae]|nie udało się|awaria)
    shell:
      says:
        - włącz(yć)? (obsługę )?javascript
      hints:
        - (ładowanie|wczytywanie)
  cs:
    captcha:
      says:
        - (potvrďte|ověřte),? že (jste člověk|nejste robot)
        - nejsem robot
    challenge:
      says:
        - (kontrola|ověřování|kontrolujeme) (vašeho |váš )?prohlížeče?
    block:
      says:
        - (váš|vaše) (požadavek|přístup|ip)~ (zablokován|zamítnut|odepřen)a?
        - nemáte oprávnění
      titles:
        - přístup (odepřen|zamítnut|zakázán)
    login:
      hints:
        - (přihlášení|přihlásit( se)?|prihlásenie)
        - zapomenuté heslo
    not_found:
      says:
        - stránka~ (neexistuje|nebyla nalezena|nebola nájdená|sa nenašla)
        - stránk[au]~ (nepodařilo najít|nelze (najít|nalézt)|nenašli)
      titles:
        - stránka (nenalezena|nenájdená)
        - chyba 404
    error:
      says:
        - dočasně nedostupn[ýáé]
        - došlo k chybě
      hints:
        - chyba
        - (nedostupn[ýáé]|nepodařilo)
    shell:
      hints:
        - načítání
  sv:
    captcha:
      says:
        - (bekräfta|verifiera) att du (är en människa|inte är en robot)
        - jag är inte en robot
    challenge:
      says:
        - kontrollerar din webbläsare
    block:
      says:
        - din (begäran|förfrågan|åtkomst)~ (blockerats|nekats|blockerad)
        - du har (blockerats|inte behörighet)
      titles:
        - åtkomst nekad
    login:
      hints:
        - (logga in|inloggning)
    not_found:
      says:
        - sidan~ (finns inte|(kunde|kan) inte hittas|hittades inte)
        - (kunde inte hitta|hittar inte|kan inte hitta) sidan
    error:
      says:
        - tillfälligt otillgänglig
        - (något gick fel|ett fel har (uppstått|inträffat))
      hints:
        - (ett fel|otillgänglig|inte tillgänglig)
  da:
    captcha:
      says:
        - jeg er ikke en robot
        - (bekræft|bekreft),? at du er et menneske
    block:
      says:
        - (din|dit) (anmodning|forespørsel|adgang|tilgang|ip)~ (blokeret|blokkert|afvist|avvist)
      titles:
        - (adgang nægtet|ingen tilgang|tilgang nektet)
    login:
      hints:
        - (log ind|logg inn)
    not_found:
      says:
        - siden~ (findes ikke|finnes ikke|blev ikke fundet|ble ikke funnet|kunne ikke findes)
        - (fant|finner) ikke siden
        - (kunne|kan) ikke (finde|finne) siden
    error:
      says:
        - (der (opstod|er opstået|er sket) en fejl|det (oppstod|har oppstått) en feil|no[eg]+t? gik+ galt)
      hints:
        - (fejl|feil)
  fi:
    captcha:
      says:
        - en ole robotti
    block:
      says:
        - (pyyntösi|pääsysi)~ (estetty|hylätty)
      titles:
        - pääsy (estetty|kielletty|evätty)
    login:
      hints:
        - kirjaudu( sisään)?
    not_found:
      says:
        - sivua ei (löydy|löytynyt|ole olemassa)
    error:
      says:
        - (tapahtui virhe|jotain meni (pieleen|vikaan))
      hints:
        - virhe
  hu:
    captcha:
      says:
        - nem vagyok robot
    block:
      says:
        - (kérés|hozzáférés)[a-zé]*~ (letilt|blokkol|elutasít)[a-záéí]+
      titles:
        - hozzáférés megtagadva
    login:
      hints:
        - (bejelentkezés|belépés)
    not_found:
      says:
        - oldal~ nem (található|létezik)
    error:
      says:
        - (hiba történt|karbantartás (miatt|alatt))
      hints:
        - (hiba|nem elérhető)
  ro:
    captcha:
      says:
        - nu (sunt|ești|sunteți) (un )?robot
    block:
      says:
        - (cererea|accesul|solicitarea)~ (blocat|respins|restricționat)ă?
      titles:
        - acces (interzis|refuzat|blocat|respins)
    login:
      hints:
        - (autentificare|conectare)
    not_found:
      says:
        - pagina~ (nu a fost găsită|nu a fost gasita|nu (mai )?există)
    error:
      says:
        - (a apărut o eroare|temporar indisponibilă?)
      hints:
        - (eroare|indisponibilă?)
  el:
    captcha:
      says:
        - δεν (είμαι|είστε) ρομπότ
    block:
      titles:
        - (δεν επιτρέπεται|απαγορεύεται) η πρόσβαση
    login:
      hints:
        - (σύνδεση|είσοδος)
    not_found:
      says:
        - σελίδα~ δεν (βρέθηκε|υπάρχει)
    error:
      says:
        - (παρουσιάστηκε|προέκυψε)( ένα)? σφάλμα
      hints:
        - σφάλμα
  tr:
    captcha:
      says:
        - (insan olduğunuzu|robot olmadığınızı) (doğrula|kanıtla|onayla)[a-zıü]*
        - ben robot değilim
    challenge:
      says:
        - tarayıcınız (kontrol ediliyor|doğrulanıyor)
      titles:
        - bir dakika lütfen
    block:
      says:
        - (isteğiniz|erişiminiz|ip adresiniz)~ (engellen|reddedil)[a-zış]+
        - erişim (izniniz|yetkiniz) (yok|bulunmamaktadır)
      titles:
        - erişim (engellendi|reddedildi)
    login:
      says:
        - (devam etmek|görmek|görüntülemek) için~ (giriş yap|oturum aç)[a-zı]*
      hints:
        - (giriş( yap)?|oturum aç)
        - şifremi unuttum
        - (üye|kullanıcı) girişi
    not_found:
      says:
        - sayfa~ (bulunamadı|bulunamıyor|mevcut değil|bulunmamaktadır)
        - aradığınız sayfa~ (ulaşıl|bulun|kaldırıl|taşın)[a-zışğ]+
      titles:
        - sayfa bulunamadı
    error:
      says:
        - bir hata oluştu
        - geçici olarak (kullanılamıyor|hizmet dışı)
        - bakım (çalışması|yapılmakta)[a-zı]*
      hints:
        - hata
        - (kullanılamıyor|ulaşılamıyor|bir sorun)
    shell:
      hints:
        - yükleniyor
  ru:
    captcha:
      says:
        - (подтвердите|докажите|убедиться),? что~ (не робот|человек|не бот)
        - я не робот
        - введите (символы|код|текст) с (картинки|изображения)
      titles:
        - вы не робот
    challenge:
      says:
        - (проверка|проверяем) (вашего |ваш )?браузера?
        - проверить безопасность вашего (подключения|соединения)
      titles:
        - один момент
        - проверка безопасности
    block:
      says:
        - (ваш|вашего) (запрос|доступ|ip)~ (заблокирован|отклон[её]н|ограничен)
        - вы (были )?заблокированы
        - доступ к~ (запрещ[её]н|ограничен|заблокирован)
        - (подозрительн|необычн)[а-я]+ (трафик|активность)
        - запросы~ похожи на автоматические
        - у вас нет (прав|доступа)
        - недоступен в ваше[йм] (стране|регионе)
      titles:
        - доступ (временно )?(запрещ[её]н|ограничен|заблокирован)
        - слишком много запросов
        - ошибка 403
    login:
      says:
        - (войдите|авторизуйтесь),? чтобы
        - (необходимо|нужно|требуется) (войти|авторизоваться|авторизация)
      hints:
        - (вход|войти|авторизация)
        - забыли пароль
        - вход (на сайт|в (систему|личный кабинет|аккаунт))
    not_found:
      says:
        - страниц[аы]~ (не найдена|не существует|удалена)
        - такой страницы нет
        - (не (удалось|можем|смогли) найти|нет такой)~ страниц[уы]
      titles:
        - (страница не найдена|ничего не найдено)
        - ошибка 404
    parked:
      says:
        - домен~ (прода[её]тся|припаркован)
        - срок регистрации домена
    error:
      says:
        - временно недоступ[а-я]+
        - произошла ошибка
        - (ведутся|проводятся) технические работы
        - что-то пошло не так
      titles:
        - технические работы
        - (внутренняя )?ошибка сервера
      hints:
        - ошибка
        - (недоступ(ен|на|но)|не удалось|сбой)
    shell:
      says:
        - включит[еь] (поддержку )?javascript
      hints:
        - загрузка
  uk:
    captcha:
      says:
        - підтвердіть,? що ви (не робот|людина)
    challenge:
      says:
        - перевір(ка|яємо) (вашого |ваш )?браузера?
    block:
      says:
        - (ваш|вашу) (запит|доступ|ip)~ (заблоковано|відхилено|обмежено)
      titles:
        - доступ (заборонено|обмежено|заблоковано)
    login:
      hints:
        - (вхід|увійти)
    not_found:
      says:
        - сторінк[ауи]~ не (знайден[оа]|існує)
    error:
      says:
        - (сталася помилка|тимчасово недоступн[а-яі]+|щось пішло не так)
      hints:
        - (помилка|недоступн[а-яі]+)
  bg:
    block:
      titles:
        - достъпът е (отказан|забранен)
    not_found:
      says:
        - страница(та)?~ не (е намерена|съществува|беше намерена)
    error:
      says:
        - възникна грешка
      hints:
        - грешка
  ar:
    captcha:
      says:
        - (لست|ليس) (برنامج )?روبوت
        - (تحقق|التحقق|تأكد) من أنك (إنسان|بشر)
    challenge:
      says:
        - (فحص|التحقق من) (متصفحك|المتصفح)
    block:
      says:
        - تم (حظر|رفض|حجب) (طلبك|الوصول|عنوان)
        - تم حظرك
        - ليس لديك (إذن|صلاحية)
      titles:
        - (الوصول مرفوض|ممنوع الوصول)
    login:
      says:
        - (يجب|يرجى|الرجاء)( عليك)? تسجيل الدخول
      hints:
        - تسجيل الدخول
    not_found:
      says:
        - الصفحة~ غير (موجودة|متوفرة|متاحة)
        - (لم يتم|تعذر) العثور على الصفحة
    error:
      says:
        - حدث خطأ
        - (الموقع|الخدمة)~ (تحت الصيانة|غير (متاح|متوفر)ة? (حاليا|مؤقتا))
      hints:
        - (خطأ|غير (متاح|متوفر))
    shell:
      hints:
        - جاري? التحميل
  fa:
    captcha:
      says:
        - من ربات نیستم
    block:
      says:
        - دسترسی شما~ (مسدود|محدود)
    login:
      hints:
        - ورود
    not_found:
      says:
        - صفحه~ (یافت نشد|پیدا نشد|وجود ندارد)
    error:
      says:
        - خطایی رخ داد
        - کد خطا
      hints:
        - خطا
  he:
    captcha:
      says:
        - אני לא רובוט
    block:
      says:
        - (הגישה|הבקשה)~ (נדחתה|נחסמה)
    login:
      hints:
        - (התחברות|כניסה)
    not_found:
      says:
        - (הדף|העמוד)~ (לא נמצא|אינו קיים|לא קיים)
    error:
      says:
        - (אירעה|ארעה) שגיאה
      hints:
        - שגיאה
  hi:
    captcha:
      says:
        - रोबोट नहीं
    block:
      titles:
        - (पहुंच|पहुँच|प्रवेश) (अस्वीकृत|निषेध)
    login:
      hints:
        - (लॉग ?इन|साइन इन)
    not_found:
      says:
        - (पृष्ठ|पेज) नहीं मिला
    error:
      says:
        - (सर्वर|सर्व्हर) (त्रुटि|त्रुटी|दोष)
      hints:
        - त्रुटि
  id:
    captcha:
      says:
        - (anda|saya) bukan robot
        - (verifikasi|buktikan) bahwa anda( adalah)? manusia
    challenge:
      says:
        - memeriksa (browser|peramban) anda
    block:
      says:
        - (permintaan|akses) anda~ (diblokir|ditolak)
        - anda telah diblokir
      titles:
        - akses (ditolak|diblokir)
    login:
      hints:
        - masuk
        - lupa kata sandi
    not_found:
      says:
        - halaman~ tidak (dapat )?(ditemukan|dijumpai|tersedia)
    error:
      says:
        - terjadi kesalahan
        - sedang (dalam )?(perbaikan|pemeliharaan)
      hints:
        - (kesalahan|gangguan|tidak tersedia)
  vi:
    captcha:
      says:
        - không phải là (người máy|robot)
        - xác minh bạn là (con )?người
    block:
      says:
        - (truy cập|yêu cầu)~ bị (từ chối|chặn)
        - bạn (đã bị chặn|không có quyền truy cập)
    login:
      hints:
        - đăng nhập
    not_found:
      says:
        - không tìm thấy trang
        - trang~ không tồn tại
    error:
      says:
        - đã (xảy ra lỗi|có lỗi xảy ra)
        - đang (bảo trì|nâng cấp)
      hints:
        - (có lỗi|sự cố|không khả dụng)
    shell:
      hints:
        - đang tải
  th:
    captcha:
      says:
        - ไม่ใช่(โปรแกรมอัตโนมัติ|หุ่นยนต์|บอท)
        - ยืนยันว่าคุณเป็นมนุษย์
    block:
      says:
        - (การเข้าถึง|ขอของคุณ)~ถูก(ปฏิเสธ|บล็อก)
        - ไม่มีสิทธิ์เข้าถึง
    login:
      hints:
        - เข้าสู่ระบบ
    not_found:
      says:
        - ไม่พบหน้า
    error:
      says:
        - เกิดข้อผิดพลาด
        - (ปิดปรับปรุง|ไม่สามารถให้บริการ)
      hints:
        - (ข้อผิดพลาด|ไม่สามารถ|ขัดข้อง)
  zh:
    captcha:
      says:
        - (请|請)(输入|輸入|填写)~(验证码|驗證碼)(继续|以继续|后继续|後繼續)
        - (请|請)(先)?完成~(验证|驗證)
        - (拖动|拖動|按住)(下方)?滑(块|塊)
        - (确认|確認|验证|驗證|证明)(您|你)(是真人|不是机器人|不是機器人)
        - 需要(您|你)协助验证
        - 完成验证后即可继续
      titles:
        - (人机|人機|安全|滑动)(验证|驗證)
        - 验证码(拦截|中间页)
      hints:
        - (验证码|驗證碼)
    challenge:
      says:
        - 正在(检查|檢查|验证|驗證)(您|你)的(浏览器|瀏覽器)
        - 检查(您的连接|站点连接)
      titles:
        - (请|請)稍(候|等)
    block:
      says:
        - (您|你)的?(访问|訪問|请求|請求|ip)~(拦截|攔截|拒绝|拒絕|阻止|阻断|禁止|封禁|限制|频繁|頻繁|异常|異常)
        - (检测|檢測|偵測)到~(异常|異常)
        - (没有|沒有|无|無)(权限|權限|权|權)(访问|訪問|存取)
        - 当前环境异常
      titles:
        - (禁止|拒绝|拒絕)(访问|訪問|存取)
        - (访问|訪問|存取)(被拒绝|被拒絕|被拒|受限|被阻断)
        - 网站防火墙
    login:
      says:
        - (请|請)先?(登录|登入|登錄)(后|後|以)
        - (请|請)先(登录|登入|登錄)
        - (登录|登入)(后|後)(才能|可|即可|继续|查看)
      hints:
        - (登录|登入|登錄|登陆)
        - 忘(记|記)密(码|碼)
        - (用户|会员|會員|账号|帳號)(登录|登入|登陆)
    not_found:
      says:
        - (页面|頁面|网页|網頁|内容|內容|文章|链接|連結|文件|资源)~(不存在|未找到|找不到|删除|刪除|移除|已过期|已過期|已失效|丢失)
        - (找不到|无法找到|無法找到|没有找到|沒有找到|查無)~(页|頁|文件|檔案|目录|资源)
        - (访问|訪問|请求|請求|查找|要找|瀏覽|浏览)的~(页面|頁面|网页|網頁|网址|網址|地址)~(无法|無法|有误|有誤|错误|錯誤|走丢|不见)
        - (页面|頁面|网页|網頁)(走丢|不见|不見|飞走)
      titles:
        - (页面|頁面|网页|網頁)(不存在|未找到|没有找到)
    parked:
      says:
        - 域名~(出售|转让|已过期|已到期)
    error:
      says:
        - (系统|系統|网站|網站|服务器|伺服器)(正在)?(维护|維護|升级|繁忙|忙碌)
        - (服务|服務)(暂时|暫時)(不可用|無法使用)
        - (发生|發生|出现|出現)了?(错误|錯誤|异常)
      titles:
        - (服务器|伺服器|系统|系統)(内部)?(错误|錯誤)
        - 出错了
      hints:
        - (请|請)稍(后|後)(再试|再試|重试)
        - (错误|錯誤)(提示|页面)?
        - (无法(访问|显示|打开)|無法(存取|顯示|開啟)|异常|異常|故障|出错|失败|失敗)
    shell:
      says:
        - (启用|啟用|开启|開啟) ?javascript
      hints:
        - (加载中|載入中|正在加载|正在跳转)
  ja:
    captcha:
      says:
        - (ロボットではない|人間である)ことを(確認|証明)
        - 私はロボットではありません
        - (画像に)?表示されている文字を入力
    challenge:
      says:
        - (ブラウザー?|接続のセキュリティ)を(確認|チェック|検証)(しています|中|する必要)
      titles:
        - しばらくお待ちください
    block:
      says:
        - (アクセス|リクエスト)(が|は|を)~(拒否|ブロック|制限|遮断|禁止)(され|し|させて)
        - (通常と異なる|不審な|不正な)(トラフィック|アクセス)~検(出|知)
        - アクセス(する)?権限がありません
        - お住まいの(国|地域)~ご利用(いただけ|になれ)ません
      titles:
        - アクセス(拒否|制限|禁止|できません)
    login:
      says:
        - ログイン(が必要です|してください)
        - 会員限定(記事|コンテンツ|ページ)?です
      hints:
        - (ログイン|サインイン)
        - パスワードを(お)?忘れ
        - (会員|ユーザー?)ログイン
    not_found:
      says:
        - (ページ|記事|ファイル|商品)(が|は|を)~(見つかりません|見つけられません|見つけることができません|存在しません|削除された)
        - (url|アドレス)(が|に)~(間違|誤り|変更)~可能性
        - ページ(が|は)みつかりません
      titles:
        - (お探しの|指定された)?ページ(が|は)見つかりません(でした)?
    parked:
      says:
        - ドメイン~(販売中|売り出し|有効期限が切れ)
    error:
      says:
        - (ただいま|只今|現在)~メンテナンス(中|を)
        - エラーが発生しました
        - アクセスが集中し
        - (一時的に|現在)~(ご利用いただけません|アクセスでき(ない|ません)|表示できません)
      titles:
        - メンテナンス中
        - (システム|サーバー)エラー
      hints:
        - エラー(ページ)?
        - (障害|メンテナンス|(表示|アクセス|利用|処理)でき(ません|ない))
    shell:
      says:
        - javascript ?を有効に
      hints:
        - 読み込み中
  ko:
    captcha:
      says:
        - 로봇이 아(닙니다|님을)
        - 사람인지 확인
        - (보안 ?문자|자동 ?입력 ?방지 ?문자)를 입력
    challenge:
      says:
        - 브라우저를 확인(하는 중|하고 있)
      titles:
        - 잠시만 기다(리십시오|려 ?주세요)
    block:
      says:
        - (접근|접속|요청|액세스)(이|가|을)~(차단|거부|제한)(되었|됐|됩니|하였|했)
        - 비정상적인 (접근|접속|트래픽|요청)
        - (접근|접속) ?권한이 없
      titles:
        - (접근|접속|액세스) ?(거부|차단|제한)
    login:
      says:
        - 로그인(이 필요|을? 해 ?주| 후 이용)
      hints:
        - 로그인
        - 비밀번호 찾기
    not_found:
      says:
        - 페이지(를|가)~(찾을 수 ?(가 )?없|존재하지 않)
        - 존재하지 않는 (페이지|게시)
        - (주소|url)(가|이)~ (잘못|변경|삭제)
    error:
      says:
        - (서비스|시스템|서버) 점검 ?중
        - 오류가 발생(했|하였)
        - (요청|서비스)~ (처리|수행|이용)(할|하실) 수 없
      hints:
        - (오류|에러)( ?페이지)?
        - (장애|점검|할 수 없습니다)
    shell:
      says:
        - (자바스크립트|javascript)를 (활성화|사용)
      hints:
        - 로딩 ?중
  hr:
    block:
      titles:
        - pristup (odbijen|zabranjen)
    login:
      hints:
        - prijava
    not_found:
      says:
        - stranica~ (nije (pronađena|nađena)|ne postoji)
    error:
      says:
        - došlo je do (greške|pogreške)
  sr:
    not_found:
      says:
        - страница~ (није пронађена|не постоји)
  sl:
    not_found:
      says:
        - (strani ni (bilo )?mogoče najti|stran ne obstaja)
  sk:
    block:
      titles:
        - prístup (zamietnutý|odmietnutý|zakázaný)
  lt:
    login:
      hints:
        - (prisijungti|prisijungimas)
    not_found:
      says:
        - puslapis~ (nerastas|neegzistuoja)
  lv:
    not_found:
      says:
        - lapa~ (nav atrasta|netika atrasta|neeksistē)
  et:
    login:
      hints:
        - (logi sisse|sisselogimine)
    not_found:
      says:
        - (lehte|lehekülge) ei (leitud|leita|eksisteeri)
  ca:
    not_found:
      says:
        - (no s'ha (trobat|pogut trobar) la pàgina|pàgina no trobada)
  bn:
    not_found:
      says:
        - (পৃষ্ঠা|পাতা|পেজ)~ পাওয়া যা
