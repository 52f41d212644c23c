"use client";
import { useParams } from "next/navigation";
import { useEffect, useState } from "react";

// The server sends a heading, a sentence and an empty box. The browser fetches the text.
export default function Guide() {
  const { name } = useParams();
  const [paragraphs, setParagraphs] = useState([]);
  useEffect(() => {
    fetch(`/api/guide/${name}.json`)
      .then((response) => response.json())
      .then((page) => setParagraphs(page.paragraphs));
  }, [name]);
  return (
    <main>
      <h1>A guide to {name}</h1>
      <p>Everything that a visitor to the harbour should know about {name}.</p>
      <div className="box">{paragraphs.map((text) => <p key={text}>{text}</p>)}</div>
    </main>
  );
}
