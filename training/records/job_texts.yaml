# Model-written parts of job postings, by language. A bar parts the choices.
en:
  titles: Senior Data Engineer|Registered Nurse - ICU|Warehouse Operative (Nights)|Sous Chef|Head of Finance|Marketing Manager, EMEA|Class 1 HGV Driver|Teacher of Maths|Deckhand|Sales Associate - Part Time|Software Engineer II, Payments|Phlebotomist|Lecturer in Modern History|Groom|Customer Service Representative|Roofer|HR Business Partner|Night Concierge|Product Designer (Remote)|Staff Accountant|CNC Machinist - 2nd Shift|Dog Walker|Research Fellow in Ecology|Front of House|Maintenance Technician I|Paralegal|Account Executive, Mid-Market|Site Reliability Engineer|Lifeguard|Care Assistant|Sommelier|Director of Operations|Scaffolder|iOS Developer|Bid Writer / Coordinator|Mother's Helper|Dental Hygienist|Project Manager - Construction|Nanny|Quantity Surveyor|Business Analyst|Harbour Master|QA Tester|Store Manager|Tree Climber|Office Administrator|Cartographer|Growth Hacker|Dishwasher needed|Buyer II|Line Cook|Glazier|Archivist|Ranger|Usher|Upholsterer|Midday Helper
  tails: Fixed Term for 12 Months (Maternity Cover)|Trust and Safety Platform|Grade 7 (2 Posts)|Immediate Start|Java / Kotlin / Cloud|North West Region, Field Based|Women and Children's Services|Weekends and Evenings
  places: Leeds|London, UK|Austin, TX|Tulsa, OK|Oban|Remote|Manchester, Greater Manchester|Toronto, ON, Canada|New York, NY|Sydney NSW|Bengaluru, India|Truro, Cornwall|Dublin, Ireland|Remote - US|Boise, Idaho, United States|Singapore|{town}|{town}, OH|{town}, CA 95012|{town}, Yorkshire|{town}, {town}|{town}, Australia
  forms: "| | | | Ltd| Inc.| Group| Health| University| Foods| & Sons| Labs| Council| Marine| Recruitment"
  title_label: Job Title|Position|Role
  employer_label: Company|Employer|Organisation|Posted by
  place_label: Location|Job Location|Based in|City|Locations
  facts: "Salary=£32,000 per annum|Pay=$24 - $28 an hour|Job type=Full-time|Contract=Permanent|Department=Engineering|Team=Customer Experience|Category=Food & Drink|Reference=AB-1042|Posted=3 days ago|Closing date=12 May 2026|Hours=Part time|Contact={person}|Level=Mid-Senior level|Shift=Days|Industry=Oil and Gas|Division={name}|Workplace=Hybrid|Schedule=Monday to Friday|Travel=No|Organization=Corporate"
  pay: "Salary: £26,500"
  apply: Apply now|Apply|Apply for this job|I'm interested|Submit application
  controls: Save job|Share|Back to search|Print|Email to a friend|Sign in|Create job alert|View all jobs|Featured|New|Be an early applicant|Report this ad|job post|Google Maps|Description|Actively recruiting
  menu: Home|Jobs|Company|About us|Locations|Teams|Students|Life here|Contact|News
  banners: Careers|Job details|Job Description|Join our team|Find your next role|Current vacancies|Work with us|Vacancy
  sections: Responsibilities|Requirements|About the role|What you'll do|Qualifications|Benefits|About you|What we offer|Day to day|Who thrives here|Our story
  prose: We are looking for a {title} to join our growing team and take on a wide range of work from the first week.|{employer} is a family business that has served its customers for more than forty years, and is still growing.|You will be responsible for planning the week, keeping records and helping newer colleagues to settle in.|The ideal candidate has three years of experience, a calm manner and the ability to work without supervision.|At {employer}, we believe that good work comes from people who have time to rest and room to learn.|This position is based in {place}, with occasional visits to other sites and to our suppliers in the region.|Every day is different here, and the work is done in small groups that look after their own tools and plans.|Send your CV with a cover letter that says why the work appeals to you, and when you could start.
  others: Similar jobs|Related jobs|People also viewed|More jobs like this|Hot right now
  joints: at|in|About|Jobs
  lists: "{title} jobs in {place}|Current vacancies|Open positions|Search results|214 {title} jobs|Careers at {employer}|{title}"
  articles: How to become a {title}|{title} interview questions|What does a {title} do?|{title} salary guide|Meet {person}, our {title}|{employer} appoints new {title}|Life at {employer}|Our benefits|How we hire|Apply for a parking permit|Graduate admissions|About us|{title} resume example|Early careers
de:
  titles: Softwareentwickler (m/w/d)|Pflegefachkraft (m/w/d) in Teilzeit|Sachbearbeiter Einkauf|Elektroniker für Betriebstechnik (m/w/d)|Koch / Köchin|Werkstudent Marketing|Dachdecker|Teamleiter Logistik (w/m/d)|Hausmeister|Erzieherin
  tails: Schwerpunkt Qualität und Prozesse Region Süd|für den Bereich Technik / Einkauf|Quereinstieg möglich
  places: Berlin|Kiel|80331 München|Frankfurt am Main|Graz, Österreich|{town}|24103 {town}
  forms: " GmbH| AG| GmbH & Co. KG| | e.V."
  title_label: Position|Stellenbezeichnung
  employer_label: Unternehmen|Arbeitgeber
  place_label: Standort|Arbeitsort|Einsatzort
  facts: Anstellungsart=Vollzeit|Beginn=ab sofort|Bereich=Technik|Kennziffer=2291|Gehalt=48.000 € pro Jahr|Ansprechpartner={person}
  pay: "Gehalt: 41.000 €"
  apply: Jetzt bewerben|Zur Bewerbung
  controls: Merken|Teilen|Zurück zur Übersicht|Drucken
  menu: Startseite|Karriere|Über uns|Stellenangebote|Kontakt|Presse
  banners: Karriere|Stellenangebot|Wir suchen Verstärkung
  sections: Ihre Aufgaben|Ihr Profil|Wir bieten|Das erwartet dich
  prose: Wir suchen zum nächstmöglichen Zeitpunkt Verstärkung für unser Team, das seit vielen Jahren stetig wächst.|{employer} ist ein Familienbetrieb mit mehr als zweihundert Beschäftigten und Kunden im ganzen Land.|Sie haben eine abgeschlossene Ausbildung und erste Berufserfahrung, und Sie arbeiten gern selbstständig.
  others: Ähnliche Jobs|Weitere Stellenangebote
  joints: bei|in|Über|Karriere
  lists: Stellenangebote in {place}|Offene Stellen|{title} Jobs
  articles: Was macht ein {title}?|Tipps für die Bewerbung|Arbeiten bei {employer}|Unser Team
fr:
  titles: Développeur Python H/F|Chargé de clientèle|Infirmier de nuit (F/H)|Boulanger|Responsable de magasin|Comptable - CDI|Cariste
  tails: secteur Grand Ouest|Alternance de 12 mois
  places: Paris|Lyon (69)|Rennes, France|Montréal, QC|{town}
  forms: "| | SAS| Groupe"
  title_label: Poste|Intitulé du poste
  employer_label: Entreprise|Société
  place_label: Lieu|Localisation
  facts: Contrat=CDI|Salaire=32 000 € par an|Expérience=2 ans|Secteur=Commerce|Référence=7781
  pay: "Salaire : 29 000 €"
  apply: Postuler|Je postule
  controls: Partager|Retour aux offres|Sauvegarder
  menu: Accueil|Offres d'emploi|Entreprises|Conseils|Contact
  banners: Nous rejoindre|Détail de l'offre
  sections: Vos missions|Profil recherché|Description du poste|Avantages
  prose: Nous recherchons une personne motivée pour rejoindre une équipe de douze collègues dans un cadre agréable.|{employer} est une entreprise familiale qui accompagne ses clients depuis plus de trente ans dans la région.|Vous serez en charge du suivi des dossiers et de la relation avec nos partenaires au quotidien.
  others: Offres similaires
  joints: chez|à|About|Jobs
  lists: Offres d'emploi à {place}|Nos offres
  articles: Comment devenir {title} ?|Nos valeurs
es:
  titles: Programador/a Java|Auxiliar administrativo|Camarero/a de sala|Mozo de almacén|Técnico de mantenimiento|Panadero|Analista de datos
  tails: turno de noche|con inglés alto y carné de conducir
  places: Madrid|Gijón, Asturias|Bogotá, Colombia|Ciudad de México|{town}
  forms: "| | S.L.| S.A."
  title_label: Puesto|Cargo
  employer_label: Empresa
  place_label: Ubicación|Localidad
  facts: Tipo de contrato=Indefinido|Jornada=Jornada completa|Salario=24.000 € al año|Categoría=Hostelería|Publicada=hace 2 días
  pay: "Salario: 21.000 €"
  apply: Inscribirme|Postularme|Enviar candidatura
  controls: Compartir|Guardar|Volver
  menu: Inicio|Empleos|Empresas|Formación|Acceso
  banners: Trabaja con nosotros|Oferta de empleo
  sections: Requisitos|Funciones|Ofrecemos|Descripción
  prose: Buscamos una persona con ganas de aprender para incorporarse a un equipo joven en pleno crecimiento.|{employer} es una compañía con más de veinte años de historia y clientes en todo el país y en el extranjero.|Se requiere experiencia de al menos un año en un puesto parecido y disponibilidad para empezar pronto.
  others: Ofertas similares
  joints: en|en|About|Jobs
  lists: Ofertas de empleo en {place}|Vacantes
  articles: ¿Qué hace un {title}?|Quiénes somos
nl:
  titles: Magazijnmedewerker|Financieel adviseur|Verpleegkundige (24-32 uur)|Timmerman|Front-end Developer
  tails: regio Noord|met doorgroeimogelijkheden
  places: Utrecht|Zwolle|Gent, België|{town}
  forms: "| B.V.| Groep"
  title_label: Functie
  employer_label: Bedrijf|Werkgever
  place_label: Locatie|Standplaats
  facts: Dienstverband=Fulltime|Opleiding=HBO|Salaris=€ 3.200 per maand|Uren=40 uur
  pay: "Salaris: € 2.900"
  apply: Solliciteer direct
  controls: Delen|Terug|Bewaren
  menu: Home|Vacatures|Over ons|Contact
  banners: Werken bij ons|Vacature
  sections: Functieomschrijving|Wij bieden|Jouw profiel|Wat ga je doen
  prose: Wij zoeken een collega die graag aanpakt en die het leuk vindt om samen met anderen aan iets te bouwen.|{employer} is een groeiend bedrijf met vestigingen in het hele land en een informele sfeer op de werkvloer.
  others: Vergelijkbare vacatures
  joints: bij|in|About|Jobs
  lists: Vacatures in {place}|Onze vacatures
  articles: Wat doet een {title}?|Over ons
pl:
  titles: Specjalista ds. kadr|Operator wózka widłowego|Kierowca C+E|Księgowa|Programista Java|Elektryk
  tails: praca zmianowa|z językiem niemieckim
  places: Warszawa|Kraków, małopolskie|Opole|{town}
  forms: "| Sp. z o.o.| S.A."
  title_label: Stanowisko
  employer_label: Pracodawca|Firma
  place_label: Lokalizacja|Miejsce pracy
  facts: Umowa=umowa o pracę|Wymiar=pełny etat|Ważna=jeszcze 9 dni|Poziom=specjalista|Tryb=stacjonarna
  pay: "Wynagrodzenie: 6 200 zł"
  apply: Aplikuj|Aplikuj teraz
  controls: Zapisz|Udostępnij|Drukuj|O nas
  menu: Start|Oferty pracy|Porady|Kontakt
  banners: Oferta pracy|Kariera|Dołącz do nas
  sections: Zakres obowiązków|Wymagania|Oferujemy|Benefity
  prose: Poszukujemy osoby, która dołączy do naszego zespołu i pomoże nam w codziennej obsłudze zamówień z całego kraju.|{employer} to rodzinna firma, która od trzydziestu lat dostarcza swoje wyroby klientom w całej Europie.
  others: Podobne oferty
  joints: w|w|O|Kariera
  lists: Oferty pracy {place}|Aktualne oferty
  articles: Jak zostać {title}?|Nasz zespół
it:
  titles: Addetto vendite|Impiegata amministrativa|Saldatore a filo|Cameriere di sala|Sviluppatore Java|Manutentore elettrico
  tails: categorie protette|su tre turni
  places: Milano|Treviso (TV)|Bari, Puglia|{town}
  forms: "| Srl| S.p.A."
  title_label: Posizione
  employer_label: Azienda
  place_label: Sede|Luogo di lavoro
  facts: Contratto=Tempo indeterminato|Orario=Tempo pieno|Settore=Logistica|Pubblicata=2 giorni fa|Riferimento=4471
  pay: "RAL: 28.000 €"
  apply: Candidati|Invia candidatura
  controls: Salva|Condividi|Stampa|Descrizione
  menu: Home|Offerte|Aziende|Contatti
  banners: Offerta di lavoro|Lavora con noi
  sections: Mansioni|Requisiti|Cosa offriamo|Chi siamo
  prose: Cerchiamo una persona da inserire subito nel nostro gruppo, che segue ogni giorno clienti di tutta la regione.|{employer} è una realtà di famiglia che da oltre quarant'anni produce e vende in Italia e all'estero.
  others: Offerte simili
  joints: presso|a|About|Jobs
  lists: Offerte di lavoro a {place}|Posizioni aperte
  articles: Come diventare {title}?|Chi siamo
