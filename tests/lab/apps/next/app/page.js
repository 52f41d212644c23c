import Link from "next/link";

export const dynamic = "force-dynamic";

// Rendered on the server, so it is whole over http.
export default function Home() {
  const page = JSON.parse(process.env.HOME_PAGE);
  return (
    <main>
      <h1>{page.title}</h1>
      {page.paragraphs.map((text) => <p key={text}>{text}</p>)}
      <ul>{page.links.map((link) => <li key={link}><Link href={link}>{link}</Link></li>)}</ul>
    </main>
  );
}
