/** What a colour means. `tokens.css` maps each to its colours through `data-tone`. */
export type Tone = "neutral" | "accent" | "good" | "attention" | "danger";
