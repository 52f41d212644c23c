# The vocabulary of job postings, by kind. Commas part the phrases, which are in lower case.
# A phrase matches whole words, unless a * lets the word go on at that end.

# What a page is
jobs: >-
  *job*, vacanc*, career*, position, positions, opening, openings, opportunit*, hiring, recruit*,
  employment, roles, requisition*, posting*, stelle, stellen, stellena*, stellenm*, karriere*,
  emploi*, recrutement, carrière*, carriere*, empleo*, trabajo*, vacante*, vaga, vagas, emprego*,
  lavoro, vacature*, banen, werken bij, praca, pracy, práce, kariera, kariéra, lediga, stilling*,
  rekry*, työpaik*, állás*, kariyer, lowongan, ваканс*, работа, vakans*, *求人*, *採用*, *招聘*, *채용*,
  tyopaik*, allas*, is ilan*, is-ilan*, iş ilan*, prace, volná místa, locuri de munc*,
  loc de munc*, locuri-de-munca, posao, poslovi, việc làm, viec-lam, tuyển dụng, tuyen-dung,
  робота, rabota, εργασίας, وظائف, وظيفة, דרושים, *职位*, *職缺*, *สมัครงาน*
many_jobs: >-
  jobs, vacancies, careers, positions, openings, opportunities, roles, internships, job search,
  job board, job listings, results, join us, join our team, join the team, work with us,
  work for us, we're hiring, we are hiring, stellen, lehrstellen, stellenangebote, jobangebote,
  stellenanzeigen, stellenmarkt, *börse, karriere, emplois, offres, carrières, nous rejoindre,
  empleos, ofertas, vacantes, vagas, offerte, posizioni, lavora con noi, vacatures, oferty,
  nabídky, lediga, stillinger, вакансии, työpaikat, avoimet, állások, állásajánlatok, ilanları,
  açık pozisyonlar, volná místa, locuri de muncă, poslovi, ledige, vakanser, lowongan, việc làm,
  вакансії, θέσεις, وظائف, משרות, *求人一覧*, *募集職種*, *职位列表*, *채용공고*
other_jobs: >-
  similar, related, recommended, more jobs, other jobs, more roles, other roles, other vacancies,
  more vacancies, other positions, other open*, more open*, other opportunities, latest jobs,
  recent jobs, featured jobs, popular jobs, suggested, you may also, you might, also viewed,
  also hiring, also like, recently viewed, next job, previous job, jobs like, jobs you, ähnliche*,
  weitere stellen*, weitere jobs, similaires, autres offres, similares, relacionad*,
  otras ofertas, simili, vergelijkbare, andere vacatures, gerelateerde, semelhantes, podobn*,
  liknande, похожие, fler jobb, flere stillinger, samankaltai*, hasonló*, benzer, similare, схожі
board: >-
  post a job, post jobs, post job, post your, advertise, employers, recruiters, companies, salaries,
  career advice, upload your, für arbeitgeber, anzeige schalten, entreprises, recruteur*, empresas,
  aziende, werkgevers, pracodawc*
# In the path of a link to one posting. A careers section has other pages too.
posting_folder: >-
  *job*, vacanc*, position*, opening*, requisition*, posting*, stelle*, offre*, emploi*, oferta*,
  offert*, empleo*, vacante*, vaga*, vacature*, praca, prace, stilling*, tyopaik*, allas*, ilan*,
  lowongan, viec lam, vakans*, kyujin
# The folder of links to things that also name roles.
other_folder: >-
  blog*, news, stories, story, articles, advice, guides, insights, events, people, team, teams,
  staff, leadership, authors, profiles, courses, books, product, products, shop, category,
  categories, locations, departments, professions, occupations, berufe, berufsbild*, ratgeber,
  magazin*, metiers, conseils, profesiones, beroepen
# On the card of something for sale.
buying: >-
  add to cart, add to basket, add to bag, buy, in stock, enrol*, warenkorb, panier, carrito
apply: >-
  apply, application form, submit application, submit your, send your cv, send your resume,
  i'm interested, *bewerben, zur bewerbung, online-bewerbung, onlinebewerbung, bewerbungsformular,
  bewirb, postul*, candidature, candidatura, candidati, candidatar*, solicitar, inscrib*, aplicar,
  sollicit*, aplikuj, ansök*, søk, ansøg, odpovědět, başvur*, lamar, отклик*, *応募*, *申请*, *지원하기*,
  hae paikkaa, hae tehtävää, hae nyt, jätä hakemus, jelentkez*, aplică, reagovat, prijavi*,
  ứng tuyển, nộp đơn, відгукн*, αίτηση, تقدم*, *エントリー*, *应聘*, *應徵*, *投递*, *สมัคร*
section: >-
  responsibilities, requirements, qualifications, capabilities, duties, job description,
  job summary, job purpose, job details, position summary, position description,
  position overview, the role, this role, the job, this job, the position, about you, your role,
  your profile, your tasks, what you'll, what you will, you will, what we offer, we offer,
  looking for, who you are, you bring, benefits, nice to have, essential functions,
  person specification, skills, how to apply, aufgaben*, ihr profil, dein profil, wir bieten,
  anforderung*, qualifikation*, stellenbeschreibung, missions, profil recherché, votre profil,
  du poste, requisitos, funciones, ofrecemos, se ofrece, responsabilidades, requisiti, mansioni,
  offriamo, functie*, wij bieden, bieden wij, jouw profiel, wymagania, obowiązk*, oferujemy,
  požadujeme, nabízíme, arbetsuppgifter, kvalifika*, обязанности, требования, условия, *仕事内容*,
  *応募資格*, *职责*, *任职要求*, *자격요건*, profil souhaité, atribuições, da vaga, vi erbjuder, din profil,
  om tjänsten, vi tilbyr, vi tilbyder, arbeidsoppgaver, arbejdsopgaver, työpaikkakuvaus,
  tehtävän kuvaus, tarjoamme, odotamme, edellytämme, feladatok, elvárások, kínálunk, nitelikler,
  iş tanımı, náplň práce, cerințe, responsabilități, kualifikasi, persyaratan, mô tả công việc,
  yêu cầu, обов'язки, вимоги, προσόντα, αρμοδιότητες, المهام, المؤهلات, *담당업무*
hiring: >-
  we are looking for, we're looking for, is looking for, are seeking, is seeking,
  currently seeking, is hiring, are hiring, we're hiring, ideal candidate, successful candidate,
  successful applicant, join our, join a, to join, you will be, you'll be, reporting to,
  reports to, years of experience, years' experience, years experience, equal opportunity,
  this position, this role, our client, cover letter, your cv, your resume, responsible for,
  bachelor's degree, ability to, experience in, experience with, competitive salary, wir suchen,
  suchen wir, ihre bewerbung, deine bewerbung, eintrittstermin*, gehaltsvorstellung*,
  berufserfahrung, abgeschlossene*, nous recherchons, vous serez, votre candidature, buscamos,
  se requiere, experiencia, cerchiamo, esperienza, procuramos, experiência, wij zoeken,
  op zoek naar, ervaring, poszukujemy, doświadczenie, hledáme, vi söker, vi søker, vi søger,
  мы ищем, опыт работы, anni di esperienza, szukamy, erfarenhet, erfaring, etsimme, haemme,
  kokemus*, keresünk, tapasztalat*, arıyoruz, deneyim*, căutăm, experiență, pengalaman,
  kinh nghiệm, досвід роботи, εμπειρία, خبرة, *未経験*, *工作经验*
editorial: >-
  how, what, why, tips, guide, advice, blog, news, article*, interview*, questions, template*,
  example*, sample*, salaries, become, becoming, course*, study, events, degree*, program, programme, meet, story,
  stories, review*, best, top, appoint*, announce*, forum*, thread*, wiki, *tipps, ratgeber, wie, was,
  ideas, trends, resume, cv, about us, life at, our team, our benefits, admissions, tuition,
  bewerbung*, lebenslauf, über uns, unser team, comment, qué, cómo, quiénes, wat, hoe,
  working at, arbeiten bei, valeurs, over ons

# What a short text is
role: >-
  *engineer, *engineers, *developer, *developers, *manager, *managers, *managerin, analyst,
  analysts, *assistant, assistants, *designer, director, *specialist, *consultant, consultants,
  coordinator, co-ordinator, administrator, officer, executive, associate, representative,
  technician, supervisor, lead, leader, head of, chief, president, vp, architect, scientist,
  researcher, programmer, tester, intern, internship, trainee, apprentice, graduate, fellow,
  postdoc*, professor, lecturer, teacher, teachers, tutor, instructor, trainer, coach, nurse,
  nurses, rn, lpn, cna, physician, doctor, surgeon, dentist, hygienist, pharmacist, *therapist,
  *ologist, practitioner, paramedic, midwife, carer, caregiver, aide, *worker, *workers, counsel*,
  attorney, lawyer, solicitor, paralegal, accountant, auditor, *keeper, controller, banker,
  teller, cashier, clerk, secretary, receptionist, agent, advisor, adviser, broker, underwriter,
  actuary, buyer, planner, estimator, surveyor, inspector, recruiter, *writer, editor, producer,
  reporter, journalist, translator, artist, strategist, marketer, merchandiser, *driver, *drivers,
  courier, pilot, captain, operator, operative, dispatcher, handler, picker, packer, loader,
  assembler, machinist, mechanic, electrician, plumber, welder, fitter, carpenter, joiner,
  installer, painter, labourer, laborer, foreman, superintendent, chef, cook, baker, butcher,
  barista, bartender, waiter, waitress, porter, cleaner, janitor, custodian, attendant, *guard,
  stylist, librarian, registrar, curator, chemist, economist, veterinarian, gardener, team member,
  crew member, product owner, scrum master, business partner, generalist, support professional,
  expert, senior, junior, sr, jr, devops, *person, m/w*, w/m*, m/f*, f/m*, h/f, f/h, m/v*, k/m,
  all genders, *entwickler*, *leiter, *leiterin, *leitung, *arbeiter*, *berater*, *ingenieur*,
  *techniker*, *kaufmann, *kauffrau, *kraft, *fahrer, *pfleger*, *referent*, *assistent*,
  *mechaniker*, *troniker*, *monteur*, *praktikant*, praktikum, werkstudent*, *verkäufer*,
  erzieher*, *buchhalter*, *redakteur*, *arzt, ärzt*, informatiker*, koch, développeu*,
  ingénieur*, responsable, chargé*, technicien*, directeur*, comptable, conseill*, vendeu*,
  infirmi*, stagiaire, alternance, gestionnaire, spécialiste, programador*, desarrollador*,
  ingenier*, técnic*, analista, gerente, jefe, auxiliar, administrativ*, vendedor*, enfermer*,
  camarer*, operari*, dependient*, comercial, consultor*, desenvolvedor*, engenheir*, sviluppat*,
  ingegnere, addett*, impiegat*, operai*, responsabile, tecnico, *medewerker, *ontwikkelaar,
  *adviseur, *beheerder, *kundige, *chauffeur, specjalist*, programist*, kierown*, inżynier,
  programátor*, vývojář*, *utvecklare, *ingenjör, *sköterska, *utvikler, менеджер, разработчик,
  инженер, специалист, водитель, бухгалтер, *エンジニア*, *スタッフ*, *工程师*, *经理*, *개발자*, deckhand, rigger,
  scaffolder, roofer, bricklayer, plasterer, steward, groundsman, housekeeper, nanny, *bauer,
  *gärtner*, *meister, *helfer*, *schlosser*, maurer*, dachdecker*, lackierer*, schweißer*,
  tischler*, ausbildung, boucher, boulanger, maçon, couvreur, plombier, cuisinier, serveur,
  cariste, électricien*, mécanicien*, cociner*, mozo, conductor*, electricista, eletricista,
  motorista, magazziniere, cuoco, autista, spawacz, kucharz, magazynier, sprzedawca, kierowca,
  *hoitaja, повар, продавец, сварщик
control: >-
  apply, save, saved, share, email, print, back, view, see, show, sign in, sign up, log in, login,
  register, search, home, menu, skip, close, next, previous, more, read, click, subscribe, follow,
  contact, privacy, cookie*, terms, alert*, posted, ago, overview, description, details, summary,
  about, welcome, new, featured, map, maps, all, logo, powered, teilen, drucken, zurück, merken, anmelden,
  mehr, retour, partager, voir, volver, compartir, ver, terug, delen, bekijk
field_of_work: >-
  engineering, marketing, sales, finance, accounting, operations, design, product, legal, it, hr,
  human resources, people, customer service, customer support, customer success, support, technology,
  information technology, software, data, research, administration, healthcare, nursing, education,
  retail, logistics, manufacturing, construction, hospitality, management, development, security,
  supply chain, corporate, commercial, production, entry level, mid level, mid-senior level, experienced, vertrieb, technik, verwaltung, informatique
legal_form: >-
  inc, llc, llp, ltd, limited, plc, corp, corporation, co, company, group, holding*, gmbh, ag, kg,
  se, e.v, bv, b.v, nv, n.v, sa, s.a, sas, sarl, s.l, srl, s.r.l, spa, s.p.a, s.r.o, a.s, z o.o,
  ab, oy, a/s, pty, pvt, ltda, ооо, *株式会社*, *公司*, university, college, school, academy, institute,
  hospital, clinic, *klinik*, health, council, trust, foundation, bank, partners, associates,
  solutions, systems, technologies, services, labs, industries, enterprises, consulting,
  recruitment, staffing, agency, studio*, media, oyj, kft, zrt, a.ş, şti, aps, asa, d.o.o,
  sp. z o.o, s.l.u, pt, тов, ао, *주식회사*
remote: >-
  remote, hybrid, on-site, onsite, on site, in-office, anywhere, worldwide, work from home,
  home based, home-based, homeoffice, home office, télétravail, remoto, teletrabajo, zdaln*
place: >-
  usa, us, united states, uk, united kingdom, england, scotland, wales, ireland, canada, australia,
  new zealand, india, germany, deutschland, france, spain, españa, italy, italia, netherlands,
  nederland, belgium, switzerland, schweiz, austria, österreich, poland, polska, portugal, sweden,
  norway, denmark, finland, czechia, romania, hungary, greece, turkey, ukraine, israel, egypt,
  nigeria, kenya, south africa, uae, saudi arabia, qatar, pakistan, china, japan, korea, singapore,
  malaysia, indonesia, philippines, vietnam, thailand, brazil, brasil, mexico, méxico, argentina,
  chile, colombia, europe, emea, apac, latam, alabama, alaska, arizona, arkansas, california,
  colorado, connecticut, delaware, florida, georgia, hawaii, idaho, illinois, indiana, iowa, kansas,
  kentucky, louisiana, maine, maryland, massachusetts, michigan, minnesota, mississippi, missouri,
  montana, nebraska, nevada, new jersey, new york, carolina, dakota, ohio, oklahoma, oregon,
  pennsylvania, rhode island, tennessee, texas, utah, vermont, virginia, washington, wisconsin,
  wyoming, ontario, quebec, alberta, british columbia, nsw, vic, qld, *shire, midlands, kent, essex,
  surrey, sussex, county, greater, area, london, manchester, birmingham, leeds, glasgow, edinburgh,
  bristol, liverpool, cardiff, belfast, cambridge, oxford, sheffield, nottingham, newcastle, dublin,
  san francisco, los angeles, san diego, san jose, chicago, boston, seattle, austin, dallas, houston,
  denver, atlanta, miami, phoenix, philadelphia, portland, toronto, vancouver, montreal, sydney,
  melbourne, brisbane, perth, auckland, berlin, hamburg, münchen, munich, köln, frankfurt, stuttgart,
  düsseldorf, leipzig, dresden, hannover, nürnberg, bremen, wien, vienna, zürich, zurich, geneva,
  paris, lyon, marseille, toulouse, lille, nantes, bordeaux, madrid, barcelona, valencia, sevilla,
  lisbon, lisboa, porto, milan, milano, roma, rome, torino, amsterdam, rotterdam, utrecht, eindhoven,
  brussels, stockholm, göteborg, oslo, copenhagen, helsinki, warsaw, warszawa, kraków, prague, praha,
  brno, budapest, bucharest, athens, istanbul, москва, kyiv, tel aviv, dubai, cairo, lagos, nairobi,
  cape town, johannesburg, bangalore, bengaluru, mumbai, delhi, hyderabad, chennai, pune, tokyo,
  *東京*, seoul, shanghai, beijing, hong kong, manila, jakarta, são paulo, bogotá, buenos aires
employment_type: >-
  full time, full-time, fulltime, part time, part-time, parttime, permanent, temporary, contract,
  contractor, fixed term, fixed-term, freelance, internship, seasonal, casual, per diem, vollzeit,
  teilzeit, festanstellung, unbefristet, befristet, cdi, cdd, temps plein, temps partiel,
  jornada completa, tiempo completo, media jornada, indefinido, tempo pieno, tempo indeterminato,
  voltijd, deeltijd, pełny etat, heltid, deltid, полная занятость, *正社員*, *全职*, tempo determinato,
  efetivo, clt, umowa o pracę, plný úvazek, hpp, tillsvidare*, fuldtid, kokoaikainen,
  osa-aikainen, vakituinen, teljes munkaidő*, tam zamanlı, yarı zamanlı, penuh waktu,
  toàn thời gian, повна зайнятість, *정규직*, *アルバイト*

# Labels, each of which is a whole text
title_label: >-
  title, job title, position, position title, posting title, role, role title, vacancy, post,
  post title, job name, designation, stellentitel, stellenbezeichnung, poste, intitulé du poste,
  puesto, cargo, posizione, functie, functietitel, stanowisko, должность, 職種, titel, tjänst,
  tehtävänimike, munkakör, pozisyon, pozice, 职位
employer_label: >-
  company, company name, employer, employer name, organisation, organization, hiring organization,
  hiring company, institution, agency, posted by, advertiser, recruiter, unternehmen, firma,
  arbeitgeber, entreprise, société, employeur, empresa, azienda, bedrijf, werkgever, pracodawca,
  företag, arbetsgivare, компания, 会社名, työnantaja, arbeidsgiver, arbejdsgiver, virksomhed,
  společnost, zaměstnavatel, cég, munkáltató, şirket, angajator, perusahaan, công ty, компанія,
  работодатель, εταιρεία, الشركة, 企業名, 公司名称, 회사명
place_label: >-
  location, locations, location(s), job location, job locations, work location, primary location,
  office location, office, city, based in, based at, where, place of work, duty station, standort,
  standorte, arbeitsort, einsatzort, ort, lieu, lieu de travail, localisation, ubicación,
  localidad, población, sede, sede di lavoro, luogo, local, localização, locatie, standplaats,
  plaats, lokalizacja, miejsce pracy, místo, город, 勤務地, local de trabalho, lugar de trabajo,
  luogo di lavoro, località, plats, platser, arbetsort, sted, arbeidssted, arbejdssted, sijainti,
  työpaikan sijainti, paikkakunta, munkavégzés helye, místo výkonu práce, lokalita, konum,
  lokasyon, şehir, locație, oraș, lokasi, địa điểm, місто, τοποθεσία, الموقع, 工作地点, 工作地點, 근무지
type_label: >-
  job type, job types, employment type, contract type, position type, work type, type of contract,
  type of employment, employment status, job status, contract, anstellungsart, beschäftigungsart,
  vertragsart, contrat, type de contrat, tipo de contrato, contratto, dienstverband, time type,
  tipo de vaga, çalışma şekli, anställningsform, 雇用形態
posted_label: >-
  posted, posted on, posted date, date posted, published, published on, published date,
  date published, posting date, veröffentlicht, veröffentlicht am, publiée le, publicada, geplaatst
closing_label: >-
  closing date, closes, deadline, application deadline, apply by, bewerbungsfrist, date limite,
  sluitingsdatum
id_label: >-
  job id, job ref, job reference, job number, job no, req id, req ref, req number, req no,
  requisition id, requisition number, requisition no, vacancy id, vacancy ref, vacancy reference,
  vacancy number, vacancy no, ref, reference, reference number, kennziffer, référence, referencia,
  job requisition id

# Pay
pay: >-
  salary, salaries, pay, pays, paying, paid, wage, wages, compensation, remuneration, rate, stipend,
  earn, *gehalt*, vergütung, *lohn, salaire, rémunération, salario, salário, sueldo, retribuzione,
  stipendio, ral, salaris, wynagrodzenie, mzda, plat, lön, зарплата, *給与*, *薪资*
other_money: >-
  bonus*, allowance*, budget*, relocation, referral, reimburs*, voucher*, equity, commission, fee,
  fees, funding, raised, revenue*, turnover, discount*, match, pension, tuition, insurance, gym,
  learning, wellness, equipment, estimated, average, median, *prämie, *zuschuss, prime
up_to: up to, maximum, max, bis zu, jusqu'à, hasta, fino a, tot, até
hourly: hour, hourly, hr, h, ph, p/h, p.h, stunde*, std, heure, horaire, hora, ora, uur, godz*, час
daily: day, daily, pd, p/d, diem, tag, tagessatz, jour, día, dia, giorno, dag
weekly: week, weekly, wk, pw, woche, semaine, semana, settimana
monthly: >-
  month, monthly, mo, pcm, monat*, mtl, mois, mensuel*, mes, mês, mensual*, mese, maand*, mies*,
  měsíc*, månad, месяц
yearly: >-
  year, yearly, yr, annum, annual*, pa, p.a, p/a, jahr*, jährlich, an, annuel*, año, ano, anual*,
  anno, annui, jaar, rok, år, год
