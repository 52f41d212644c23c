# What shops say about stock, by language. A model wrote and labelled these; `|` parts the phrases.
#
#   in, out    the product can, or cannot, be had
#   buy        the label of a button that buys it
#   wait       an offer to tell the reader when it is back
#   label      the heading of a row that holds `in` or `out`
#   other      a phrase that looks like one of those and is not
#   product    words that may precede `in` or `out` and leave their meaning
#   not_product  words that make `in` or `out` say nothing of the product
en:
  in: in stock|available|available now|available online|in stock online|in stock now|in stock, ready to ship|ready to ship|ready for dispatch|low stock|low in stock|limited stock|only 3 left|only 3 left in stock|only 3 left in stock - order soon|only 3 left in stock (more on the way)|hurry, only 3 left|5 in stock|5 available|more than 10 available|5 items in stock|5 units left|few left|last one|last items in stock|left in stock|in stock (5)|stock 5|quantity available 5|available 5|available for immediate download|available to order|available for delivery|in stock for delivery|back in stock|in stock made to order|in stock on december 5, 2020|available on backorder|in stock (can be backordered)|usually ships within 3 days|in stock and ships today|available from these sellers|available for pre-order|limited availability|instock|in stock - order now|in stock, free delivery|usually dispatched within 3 to 5 days|just a few left. order soon|5 pieces available|in stock and ready to dispatch|yes, in stock|in stock limit two per customer|usually ships in 3-5 weeks|usually ships in 3 days
  out: out of stock|sold out|soldout|not in stock|no stock|unavailable|not available|currently unavailable|currently not available|currently out of stock|currently sold out|temporarily out of stock|temporarily unavailable|temporarily not available|temporarily sold out|no longer available|no longer in stock|no longer sold|no longer for sale|discontinued|not available online|out of stock online|sold out online|unavailable online|not currently available|not currently in stock|not yet available|not available for purchase|not available to order|not for sale|0 in stock|0 available|0 left|stock 0|none in stock|back in stock soon|will be back in stock soon|awaiting stock|more stock coming soon|restocking soon|sold out - notify me when it's available|out of stock - email me|sold out $5.50|item sold out|sorry, sold out|this listing has ended|this auction has ended|this ad has expired|this item has been sold|this item has been discontinued|this item isn't available|this item is currently out of stock and it may or may not be restocked|this product is currently out of stock and unavailable|we don't know when or if this item will be back in stock|we're out of stock|outofstock|out of stock, expected 5 may|sorry, this product is no longer available|this campaign is no longer available|unavailable from this seller|temporary unavailable|sorry, we have sold out|sold out for now|all sold out|stock expected soon|due back in stock|back soon|no longer stocked|we no longer sell this product|cannot be ordered|can't be purchased online|out of stock. sign up to be notified|product available with different options|there are not enough products in stock|this combination is sold out
  buy: add to cart|add to bag|add to basket|add to trolley|add to shopping bag|add to shopping cart|add to my bag|add to my basket|add to order|add item to cart|add to cart - $5.50|add to cart $5|loading...add to cart|add to cart to see price|add 2 items to cart|personalize and add to bag|put it in your basket|buy|buy now|buy it now|buy online|buy this item now|buy for $5|buy new|buy album $5.50|buy standard edition|purchase|purchase now|order now|order online|pre-order|pre-order now|preorder|place bid|place a bid|bid now|start order|contact seller|contact supplier|contact the seller|message seller|call seller|email the seller|reply to this ad|chat with seller|make an offer|reserve it now|addtocart|quick add|quick buy|contact this seller|reserve now|add items to cart|add to my cart|add to tote|add to box|buy mp3 album|buy tickets|get tickets|send enquiry to seller|show phone number
  wait: notify me|notify me when available|notify me when in stock|notify me when back in stock|email me when available|email when available|email me when back in stock|tell me when it's back|join the waitlist|join waiting list|get a stock alert|stock alerts|back in stock alert|we'll let you know when it's in stock|enter your email below to be notified when this item is back in stock|coming soon|remind me
  label: availability|stock|stock status|status|stock level|inventory|online availability|product availability|delivery time
  other: check availability|check stock|check in-store availability|find in store|available in 3 colours|available sizes|available colors|also available in|available in store only at select retailers|available from £5|available on the app store|not available in stores|out of stock at your store|sold out in this size|out of stock in your size|size 5 - out of stock|xl - sold out|not available for pickup|not available in your country|not available for international delivery|hide out of stock items|include out of stock|in stock only|sold by|sold separately|5 sold|sold in packs of 5|view cart|view basket|your cart is empty|added to cart|adding to cart|go to cart|cart|bag|basket|my bag|checkout|add to wishlist|add to wish list|add to favourites|add to compare|add to registry|add to list|add a review|add|buy now pay later|buy one get one free|buy 2 for $5|buying guide|where to buy|how to buy|buy again|buy a gift card|order status|track order|my orders|select options|while stocks last|subject to availability|not available with other offers|never out of stock|n/a|continue shopping|verified purchase|in-game purchases|made to order|add both to cart|add all to cart|buy the selected items together|buy together|available since|available styles|available points|available services|last available|5 gb available space|5 days left|left|seller|order|pre-order notice|add to registry|add to collection|add to board|add to calendar|deal alerts|buy tickets|no image available|no reviews available|not applicable|sold|0|not supported|supported|not included
  product: this item is|this product is|sorry, this item is|item|product|availability|stock status|status|online
  not_product: image|picture|video|preview|photo|description|reviews|delivery|express delivery|shipping|pickup|store pickup|click & collect|gift wrap|financing|coupon|size|colour|this size is|some sizes are|selected options are|if an item is|if it is|what if it is|chat is|this feature is|price|warranty|translation|size guide
de:
  in: auf lager|lieferbar|sofort lieferbar|verfügbar|sofort verfügbar|vorrätig|lagernd|am lager|an lager|ab lager lieferbar|sofort versandfertig|versandbereit|online verfügbar|nur noch 3 auf lager|nur noch 3 verfügbar|noch 5 stück verfügbar|5 vorrätig|wenige verfügbar|auf lager und sofort lieferbar|sofort lieferbar, lieferung in 1-3 werktagen|sofort verfügbar, lieferzeit 1-3 tage|lagernd. sofort versandfertig. lieferzeit 1-3 werktage|nur noch 3 verfügbar. sofort versandfertig. lieferzeit 1-3 werktage|lagernd nur noch 3 st|mehr als 5 stück an lager beim lieferanten|dieses produkt ist auf lager und kann sofort verschickt werden|auf lager sofort versandfertig|wieder lieferbar|erhältlich|erhältlich bei|sofort erhältlich|sofort versandfertig, lieferzeit 1-3 tage|versandbereit in 1-3 werktagen|abhol-/versandbereit in 3-5 werktagen|versandbereit in 3-5 werktagen|versandfertig in 3 tagen
  out: ausverkauft|leider ausverkauft|online ausverkauft|vergriffen|nicht verfügbar|nicht lieferbar|nicht vorrätig|nicht auf lager|nicht lagernd|nicht mehr verfügbar|nicht mehr lieferbar|nicht mehr erhältlich|derzeit nicht verfügbar|derzeit nicht auf lager|zur zeit nicht lieferbar|zurzeit nicht verfügbar|momentan nicht lieferbar|online nicht verfügbar|nicht online verfügbar|nicht bestellbar|bald wieder verfügbar|bald wieder auf lager|in kürze wieder lieferbar|demnächst wieder vorrätig|ob und wann dieser artikel wieder vorrätig sein wird, ist unbekannt|dieser artikel steht derzeit nicht zur verfügung|artikel nicht mehr verfügbar|artikel mit anderen optionen verfügbar
  buy: in den warenkorb|in den warenkorb legen|in den einkaufswagen|zum warenkorb hinzufügen|in die tasche|kaufen|jetzt kaufen|sofort kaufen|sofort-kaufen|bestellen|jetzt bestellen|vorbestellen|bieten|verkäufer kontaktieren|anbieter kontaktieren|nachricht an den verkäufer|nachricht an den anbieter|telefonnummer anzeigen
  wait: benachrichtigen|benachrichtigt mich, wenn verfügbar|bei verfügbarkeit benachrichtigen|e-mail, wenn wieder lieferbar|benachrichtigen sie mich, sobald der artikel lieferbar ist|sobald der artikel wieder verfügbar ist, bekommst du von uns eine e-mail|benachrichtige mich
  label: verfügbarkeit|lagerbestand|bestand|lieferzeit|lieferstatus|lagerstatus
  other: verfügbarkeit prüfen|verfügbare größen|in 3 farben verfügbar|in der filiale nicht verfügbar|warenkorb|zum warenkorb|ihr warenkorb ist leer|auf den merkzettel|zur wunschliste hinzufügen|weiter einkaufen|jetzt verkaufen|solange der vorrat reicht|die ausgewählten artikel zusammen kaufen|geschenkgutscheine kaufen|alle drei in den einkaufswagen|ab 5 € verfügbar|kein bild verfügbar|bild nicht verfügbar|nicht kategorisiert
  product: artikel|dieser artikel ist|produkt|verfügbarkeit
  not_product: bild|video|vorschau|abbildung|beschreibung|abholung|expressversand|größe|farbe|ratenzahlung|wenn|falls
fr:
  in: en stock|disponible|disponible immédiatement|disponible en ligne|en stock, expédié sous 24h|plus que 3 en stock|il ne reste plus que 3 exemplaire(s) en stock|plus que quelques pièces en stock|derniers articles en stock|stock limité|5 en stock|de nouveau en stock|ce produit est disponible|habituellement expédié sous 3 à 5 jours
  out: rupture de stock|en rupture de stock|en rupture|épuisé|stock épuisé|indisponible|non disponible|actuellement indisponible|temporairement en rupture de stock|momentanément indisponible|n'est plus disponible|n'est pas disponible|n'est plus en stock|pas en stock|hors stock|indisponible en ligne|bientôt de retour en stock|bientôt disponible|en cours de réapprovisionnement|victime de son succès|produit disponible avec d'autres options|epuisé|epuise|produit epuisé
  buy: ajouter au panier|ajouter à mon panier|j'achète|acheter|acheter maintenant|acheter cet article|commander|précommander|mettre au panier|contacter le vendeur|voir le numéro|envoyer un message au vendeur|ajouter|achat rapide
  wait: prévenez-moi|me prévenir|m'alerter|prévenez-moi lorsque le produit est disponible|m'avertir du retour en stock|recevoir une notification
  label: disponibilité|état du stock
  other: voir la disponibilité en magasin|non disponible en magasin|disponible en 3 couleurs|tailles disponibles|panier|mon panier|voir le panier|ajouter aux favoris|ajouter à ma liste|dans la limite des stocks disponibles|ajouter les deux au panier|image indisponible|image non disponible|ajouter un message
  product: ce produit est|cet article est|article|produit|disponibilité
  not_product: image|photo|vidéo|aperçu|livraison|retrait|taille|couleur|si l'article est|paiement
es:
  in: en stock|disponible|hay existencias|en existencia|5 disponibles|stock disponible|disponible online|últimas unidades|últimas unidades en stock|sólo quedan 3 en stock|quedan 3 unidades|última disponible|entrega inmediata
  out: agotado|agotada|sin stock|sin existencias|fuera de stock|no disponible|no está disponible|ya no está disponible|no hay stock|no hay existencias|no está en stock|temporalmente sin stock|agotado temporalmente|no disponible online|no disponible por el momento|descatalogado|pronto volverá a estar en stock|volverá a estar disponible pronto|pronto disponible|próximamente en stock|publicación finalizada|publicación pausada|producto disponible con otras opciones
  buy: añadir al carrito|añadir a la cesta|agregar al carrito|agregar al carro|agregar a la bolsa|añadir a la bolsa|comprar|comprar ahora|comprar ya|cómpralo ya|lo quiero|contactar al vendedor
  wait: avísame|avisadme|avísame cuando esté disponible|notificarme cuando haya stock|avísame cuando vuelva a estar en stock
  label: disponibilidad|existencias|estado
  other: ver disponibilidad en tienda|no disponible en tienda|disponible en 3 colores|tallas disponibles|carrito|ver carrito|mi cesta|añadir a favoritos|seguir comprando|hasta agotar existencias
  product: producto|este producto está|artículo|disponibilidad
  not_product: imagen|foto|vídeo|envío|recogida|talla|color|si está|financiación
it:
  in: disponibile|disponibilità immediata|subito disponibile|in magazzino|in pronta consegna|5 disponibili|disponibilità solo 3|disponibilità solo 3 -- ordina subito (ulteriori in arrivo)|ultimi pezzi|disponibile presso|disponibile online
  out: esaurito|esaurita|non disponibile|non è disponibile|non più disponibile|attualmente non disponibile|al momento non disponibile|temporaneamente esaurito|non disponibile online|terminato|fuori produzione|presto di nuovo disponibile|tornerà presto disponibile|non sappiamo se o quando l'articolo sarà di nuovo disponibile|prodotto disponibile con diverse opzioni
  buy: aggiungi al carrello|metti nel carrello|acquista|acquista ora|compra|compra subito|compralo subito|ordina ora|contatta il venditore
  wait: avvisami|avvisami quando disponibile|avvisami quando torna disponibile
  label: disponibilità|stato
  other: verifica disponibilità in negozio|taglie disponibili|carrello|vai al carrello|aggiungi alla lista|aggiungi ai preferiti|fino a esaurimento scorte|aggiunto al carrello|aggiungi entrambi al carrello
  product: prodotto|articolo|disponibilità
  not_product: immagine|foto|video|spedizione|ritiro|taglia|colore|se
pt:
  in: em estoque|em stock|disponível|estoque disponível|pronta entrega|últimas unidades|restam 3 unidades|5 disponíveis|disponibilidade imediata
  out: esgotado|esgotada|indisponível|não disponível|não está disponível|não está mais disponível|sem estoque|sem stock|fora de estoque|temporariamente indisponível|em breve de volta ao estoque|disponível em breve
  buy: adicionar ao carrinho|adicionar à sacola|adicionar ao cesto|adicionar ao saco|comprar|comprar agora|compre agora|colocar no carrinho
  wait: avise-me|avise-me quando chegar|avise-me quando estiver disponível
  label: disponibilidade|estoque
  other: carrinho|meu carrinho|adicionar aos favoritos|continuar comprando|tamanhos disponíveis
  product: produto|este produto está|disponibilidade
  not_product: imagem|foto|vídeo|entrega|retirada|tamanho|cor
nl:
  in: op voorraad|direct leverbaar|leverbaar|beschikbaar|uit voorraad leverbaar|nog 3 op voorraad|online op voorraad
  out: uitverkocht|tijdelijk uitverkocht|niet op voorraad|niet meer op voorraad|niet leverbaar|niet meer leverbaar|tijdelijk niet leverbaar|niet beschikbaar|geen voorraad|binnenkort weer op voorraad|online niet beschikbaar|niet meer beschikbaar
  buy: in winkelwagen|in winkelmand|in winkelmandje|in mijn winkelwagen|toevoegen aan winkelwagen|voeg toe aan winkelmand|bestel|bestel nu|bestellen|kopen|koop nu|nu kopen
  wait: houd mij op de hoogte|mail mij zodra op voorraad|hou me op de hoogte
  label: voorraad|beschikbaarheid|levertijd
  other: bekijk winkelvoorraad|winkelwagen|winkelmandje|bekijk winkelwagen|uitverkocht in deze winkel|toevoegen aan verlanglijst
  product: dit product is|artikel
  not_product: afbeelding|foto|video|bezorging|afhalen|maat|kleur
sv:
  in: i lager|finns i lager|5 i lager|få kvar i lager|tillgänglig
  out: slutsåld|slut i lager|tillfälligt slut|ej i lager|inte i lager|finns inte i lager|ej tillgänglig|inte tillgänglig|utgått|snart i lager igen
  buy: lägg i varukorgen|lägg i varukorg|lägg i kundvagn|lägg till i kundkorgen|köp|köp nu
  wait: bevaka|meddela mig när den finns i lager
  label: lagerstatus|tillgänglighet
  other: varukorg|till varukorgen|köpvillkor
  product: produkten är|lagerstatus
  not_product: bild|leverans|storlek
da_no:
  in: på lager|5 på lager|få på lager|på nettlager|tilgjengelig|tilgængelig
  out: udsolgt|utsolgt|ikke på lager|midlertidig utsolgt|tomt på lager|ikke tilgjengelig|ikke tilgængelig|udgået|snart på lager igen
  buy: læg i kurv|læg i indkøbskurv|tilføj til kurv|legg i handlekurv|legg i handlevogn|køb|køb nu|kjøp|kjøp nå
  wait: giv mig besked|gi meg beskjed når varen er på lager
  label: lagerstatus|lager
  other: kurv|se kurv|handlekurv|købsbetingelser
  product: varen er|lagerstatus
  not_product: billede|bilde|levering|størrelse
fi:
  in: varastossa|saatavilla|heti saatavilla|5 kpl varastossa
  out: loppuunmyyty|loppu varastosta|tilapäisesti loppu|varasto loppu|ei varastossa|ei saatavilla
  buy: lisää ostoskoriin|lisää koriin|ostoskoriin|osta|osta nyt
  wait: ilmoita kun saatavilla
  label: saatavuus
  other: ostoskori|siirry ostoskoriin
  product: tuote|saatavuus
  not_product: kuva|toimitus|koko
et_lv_lt:
  in: laos|saadaval|ir noliktavā|pieejams|yra sandėlyje|turime
  out: läbi müüdud|laost otsas|pole laos|ei ole saadaval|nav noliktavā|nav pieejams|izpārdots|išparduota|nėra sandėlyje|neturime|toode pole hetkel saadaval
  buy: lisa ostukorvi|lisa korvi|pievienot grozam|ielikt grozā|pirkt|į krepšelį|pirkti
  wait: teavita mind|paziņot man|pranešti man
  label: saadavus|laoseis|pieejamība|likutis
  other: ostukorv|vaata ostukorvi|grozs|krepšelis
  product: toode|prece|prekė
  not_product: pilt|attēls|nuotrauka
pl:
  in: dostępny|dostępne|w magazynie|na stanie|dostępny od ręki|duża ilość|ostatnie sztuki|5 w magazynie
  out: niedostępny|niedostępne|chwilowo niedostępny|brak w magazynie|brak na stanie|brak towaru|wyprzedane|wyprzedany|nie jest dostępny|wkrótce dostępny
  buy: do koszyka|dodaj do koszyka|kup|kup teraz|kupuję|zamów
  wait: powiadom o dostępności|powiadom mnie
  label: dostępność|stan magazynowy
  other: koszyk|sprawdź dostępność|przejdź do koszyka|dodaj do ulubionych
  product: produkt|dostępność|towar
  not_product: zdjęcie|obraz|dostawa|rozmiar|odbiór
cs_sk:
  in: skladem|skladom|na skladě|na sklade|skladem více než 5 ks|skladem 5 ks|dostupné|ihned k odeslání
  out: vyprodáno|vypredané|není skladem|nie je skladom|nie je na sklade|nedostupné|momentálně nedostupné|prodej skončil|brzy skladem
  buy: do košíku|přidat do košíku|vložit do košíku|do košíka|pridať do košíka|koupit|kúpiť|objednat
  wait: hlídat dostupnost|hlídací pes
  label: dostupnost|dostupnosť
  other: košík|přejít do košíku|zboží bylo vloženo do košíku
  product: zboží|dostupnost
  not_product: obrázek|doprava|velikost
hu:
  in: raktáron|készleten|elérhető|rendelhető
  out: elfogyott|nincs raktáron|nincs készleten|nem elérhető|nem rendelhető|készlethiány
  buy: kosárba|kosárba teszem|megveszem|megrendelem
  wait: értesítést kérek
  label: elérhetőség|készlet
  other: kosár
  product: a termék
  not_product: kép|szállítás|méret
ro:
  in: în stoc|in stoc|disponibil|stoc limitat
  out: stoc epuizat|indisponibil|nu este în stoc|nu mai este disponibil|lipsă stoc
  buy: adaugă în coș|adauga in cos|cumpără|cumpără acum|comandă acum
  wait: anunță-mă când revine în stoc
  label: disponibilitate
  other: coșul meu
  product: produs
  not_product: imagine|livrare|mărime
hr_sl:
  in: na zalihi|na stanju|dostupno|na zalogi
  out: rasprodano|nema na zalihi|nema na stanju|nije dostupno|nedostupno|ni na zalogi|razprodano
  buy: dodaj u košaricu|dodaj u korpu|dodaj v košarico|v košarico|kupi
  wait: obavijesti me
  label: dostupnost|zaloga
  other: košarica|korpa
  product: proizvod
  not_product: slika|dostava
el:
  in: διαθέσιμο|άμεσα διαθέσιμο|σε απόθεμα
  out: εξαντλήθηκε|εξαντλημένο|μη διαθέσιμο|δεν είναι διαθέσιμο|εκτός αποθέματος
  buy: προσθήκη στο καλάθι|στο καλάθι|αγορά|αγορά τώρα
  wait: ειδοποιήστε με
  label: διαθεσιμότητα
  other: καλάθι
  product: προϊόν
  not_product: εικόνα|αποστολή
tr:
  in: stokta|stokta var|stoklarda|mevcut|son 3 ürün|5 adet stokta
  out: tükendi|stokta yok|stoklarda yok|stok dışı|mevcut değil|geçici olarak temin edilemiyor|yakında stokta
  buy: sepete ekle|sepete at|satın al|hemen al|şimdi satın al
  wait: gelince haber ver|stoğa gelince haber ver
  label: stok durumu
  other: sepetim|sepete git|favorilere ekle
  product: ürün|stok durumu
  not_product: resim|görsel|kargo|beden
ru:
  in: в наличии|есть в наличии|на складе|есть на складе|в наличии 5 шт|осталось 3 шт|доступно для заказа
  out: нет в наличии|не в наличии|нет на складе|нет в продаже|распродано|закончился|недоступен|временно недоступен|отсутствует|снят с производства|снят с продажи|скоро в наличии|ожидается поступление
  buy: в корзину|добавить в корзину|положить в корзину|купить|купить сейчас|купить в 1 клик|заказать|предзаказ|написать продавцу|позвонить продавцу|показать телефон
  wait: сообщить о поступлении|уведомить о наличии|сообщить, когда будет в наличии
  label: наличие|доступность
  other: корзина|перейти в корзину|наличие в магазинах|где купить|как купить|в избранное|добавить к сравнению
  product: товар|товара|наличие
  not_product: изображение|фото|видео|доставка|самовывоз|размер|если
uk_bg:
  in: в наявності|є в наявності|готово до відправки|в наличност|наличен
  out: немає в наявності|нема в наявності|закінчився|недоступний|розпродано|изчерпан|няма наличност|не е наличен
  buy: купити|до кошика|в кошик|додати в кошик|додати до кошика|купи|добави в количката
  wait: повідомити про наявність|повідомити, коли з'явиться
  label: наявність|наличност
  other: кошик|количка
  product: товар
  not_product: зображення|доставка|розмір
ar:
  in: متوفر|متوفر في المخزون|متاح|متوفر الآن
  out: غير متوفر|غير متوفر حاليا|غير متاح|نفدت الكمية|نفذت الكمية|نفد المخزون
  buy: أضف إلى السلة|أضف للسلة|إضافة إلى السلة|أضف إلى عربة التسوق|اشتر الآن|اشتري الآن|شراء
  wait: أعلمني عند التوفر
  label: التوفر|حالة التوفر
  other: السلة|سلة التسوق|أضف إلى المفضلة
  product: المنتج
  not_product: الصورة|التوصيل
fa_he:
  in: موجود|موجود در انبار|במלאי|קיים במלאי|זמין במלאי
  out: ناموجود|موجود نیست|اتمام موجودی|אזל מהמלאי|אזל המלאי|לא במלאי|חסר במלאי|לא זמין
  buy: افزودن به سبد خرید|افزودن به سبد|הוסף לסל|הוספה לסל|הוסף לעגלה|קנה עכשיו
  wait: موجود شد خبرم کن|עדכנו אותי
  label: موجودی|זמינות
  other: سبد خرید|סל קניות
  product: کالا|המוצר
  not_product: تصویر|תמונה
hi:
  in: स्टॉक में है|उपलब्ध है|उपलब्ध
  out: स्टॉक में नहीं है|उपलब्ध नहीं है|अनुपलब्ध|स्टॉक ख़त्म
  buy: कार्ट में जोड़ें|कार्ट में डालें|अभी खरीदें
  wait: मुझे सूचित करें
  label: उपलब्धता
  other: कार्ट
  product: उत्पाद
  not_product: चित्र
id_ms:
  in: tersedia|stok tersedia|ada stok|ready stock|stok 5|sisa 3
  out: habis|stok habis|habis terjual|tidak tersedia|stok kosong|kehabisan stok
  buy: tambah ke keranjang|masukkan keranjang|tambah ke troli|beli|beli sekarang|beli langsung
  wait: ingatkan saya
  label: ketersediaan
  other: keranjang|troli
  product: produk|barang
  not_product: gambar|pengiriman|ukuran
vi:
  in: còn hàng|có sẵn|sẵn hàng|5 sản phẩm có sẵn
  out: hết hàng|tạm hết hàng|không có sẵn|ngừng kinh doanh|không còn hàng
  buy: thêm vào giỏ|thêm vào giỏ hàng|mua ngay|chọn mua|đặt hàng
  wait: báo tôi khi có hàng
  label: tình trạng
  other: giỏ hàng|xem giỏ hàng
  product: sản phẩm|tình trạng
  not_product: hình ảnh|giao hàng
th:
  in: มีสินค้า|พร้อมส่ง|มีสินค้าในสต็อก
  out: สินค้าหมด|หมดสต็อก|ไม่มีสินค้า|สินค้าหมดชั่วคราว
  buy: เพิ่มลงตะกร้า|หยิบใส่ตะกร้า|เพิ่มไปยังรถเข็น|ซื้อเลย|ซื้อสินค้า|สั่งซื้อ
  wait: แจ้งเตือนเมื่อมีสินค้า
  label: สถานะ
  other: ตะกร้าสินค้า|ไม่มีสินค้าในตะกร้า|สินค้า
  product: สถานะ
  not_product: รูปภาพ
ja:
  in: 在庫あり|在庫有り|在庫があります|残り3点|残りわずか|残り3点 ご注文はお早めに|即納
  out: 在庫切れ|在庫なし|在庫がありません|売り切れ|売切れ|品切れ|完売|販売終了|入荷待ち|現在在庫切れです|現在お取り扱いできません|一時的に在庫切れ
  buy: カートに入れる|カートに追加|カートに追加する|カートへ入れる|買い物かごに入れる|かごに追加|購入する|今すぐ買う|今すぐ購入|ご購入手続きへ|注文する|予約する
  wait: 再入荷お知らせ|入荷通知を受け取る|再入荷リクエスト
  label: 在庫|在庫状況|在庫数
  other: カート|カートを見る|店舗在庫を確認|お気に入りに追加|購入履歴|商品説明|商品番号|画像がありません|在庫切れの場合
  product: この商品は|在庫状況
  not_product: 画像|サイズ|店舗
zh:
  in: 有货|有貨|现货|現貨|有库存|有庫存|库存充足|庫存充足|仅剩3件|库存5件|现在有货|尚有庫存
  out: 缺货|缺貨|无货|無貨|售罄|已售罄|售完|已售完|暂时缺货|暫時缺貨|已下架|无库存|無庫存|没有库存|補貨中|目前无货
  buy: 加入购物车|加入購物車|放入購物車|加入购物袋|加入購物袋|立即购买|立即購買|直接購買|我要購買|马上抢|购买|購買
  wait: 到货通知|貨到通知|貨到通知我|有货时通知我
  label: 库存|庫存|库存状态
  other: 购物车|購物車|我的購物車|查看购物车|加入收藏|加入會員|购买须知|暂无图片|商品详情|退换货|售完為止
  product: 商品|该商品|此商品
  not_product: 图片|尺码|门店
ko:
  in: 재고 있음|재고있음|구매 가능|3개 남음
  out: 품절|일시품절|일시 품절|재고 없음|매진|판매 종료|품절된 상품입니다|구매 불가
  buy: 장바구니 담기|장바구니에 담기|장바구니에 추가|구매하기|바로구매|바로 구매|지금 구매|주문하기
  wait: 재입고 알림|재입고 알림 신청
  label: 재고
  other: 장바구니|장바구니 보기|찜하기|구매후기|품절 시|구매|3개 구매|판매자|상품 문의하기|장바구니에 담았습니다
  product: 상품|현재
  not_product: 이미지|사이즈|배송
