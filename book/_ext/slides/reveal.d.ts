// What reveal.js and its notes plugin define, for deck.js.
declare const Reveal: any;
declare const RevealNotes: unknown;
