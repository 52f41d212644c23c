import axios from "axios";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Article() {
  const [page, setPage] = useState();
  const [error, setError] = useState();
  useEffect(() => {
    axios.get(`/api${location.pathname}.json`).then(({ data }) => setPage(data), setError);
  }, []);
  if (error) return <p>{error.message}</p>;
  if (!page) return <p>Loading...</p>;
  return (
    <>
      <h1>{page.title}</h1>
      {page.paragraphs.map((text) => <p key={text}>{text}</p>)}
      <ul>{page.links.map((link) => <li key={link}><a href={link}>{link}</a></li>)}</ul>
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <>
    <nav><a href="/">Harbour</a></nav>
    <main><Article /></main>
  </>,
);
