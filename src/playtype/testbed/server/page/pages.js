// Fills in the template of each page. Whatever comes from the server is set as text, never as markup.

import { Board, drawPiece } from "./board.js";

const main = document.querySelector("main");
const $ = (selector) => main.querySelector(selector);
const PROMPTS = { ready: "Hold an arrow key to start", paused: "Paused: press an arrow key", caught: "Caught!" };
const BACKGROUND = [
  ["gender", "What is your gender?",
    [["woman", "Woman"], ["man", "Man"], ["another gender", "Another gender"], ["", "Prefer not to say"]]],
  ["skill", "How skilled are you at video games?",
    [[1, "Newcomer"], [2, "Beginner"], [3, "Intermediate"], [4, "Advanced"], [5, "Expert"]]],
  ["form", "Which kind of player would you call yourself?",
    [["casual", "Casual"], ["hardcore", "Hardcore"], ["no idea", "No idea"]]],
];
let board;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const figure = (value) => (value === null ? "none yet" : value.toLocaleString("en", { maximumFractionDigits: 2 }));
const some = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;

function question(name, text, choices) {
  const choice = ([value, words]) => make("label", {}, make("input", { type: "radio", name, value }), words);
  return make("fieldset", {}, make("legend", {}, text), make("div", { className: "choices" }, ...choices.map(choice)));
}

function onSubmit(action) {
  $("form").onsubmit = (event) => {
    event.preventDefault();
    action(Object.fromEntries(new FormData(event.target)));
  };
}

function gameName({ player, phase, counted, protocol }) {
  if (!player) return "Free play";
  const needed = protocol[`${phase}_games`], number = counted[phase] + 1;
  const name = phase === "test" ? "Test game" : "Practice game";
  return number > needed ? "Extra game" : needed > 1 ? `${name} ${number} of ${needed}` : name;
}

function showVerdict(verdict) {
  if (!verdict) return;
  const { label, score, reasons, simulated } = verdict;
  const reason = ({ number, text, values }) => make("li", {}, `Rule ${number}: ${text}`,
    ...values.map(([name, value]) => make("span", { className: "aside" }, `Your ${name}: ${figure(value)}`)));
  const agreeingFirst = [...reasons].sort((a, b) => (b.label === label) - (a.label === label));
  $(".verdict").hidden = false;
  $(".verdict").append(
    make("h2", {}, "The model's verdict so far: ", make("b", {}, label)),
    make("p", { className: "aside" }, `Score ${figure(score)}, from ${some(reasons.length, "rule")} that your play fits.`,
      simulated ? " This model learned from simulated players, so take it lightly." : ""),
    make("ul", {}, ...agreeingFirst.map(reason)),
  );
}

function offerPlay(page, send) {
  $(".play").onclick = () => send({ type: "play" });
  $(".play").focus({ preventScroll: true });
  showVerdict(page.verdict);
}

// Each page may give back a function that takes later versions of itself, so as not to be drawn afresh.
const PAGES = {
  consent({ briefing }, { send }) {
    $(".briefing").append(...briefing.trim().split(/\n\s*\n/).map((text) => make("p", {}, text)));
    onSubmit(() => send({ type: "consent" }));
  },

  questionnaire(page, { send }) {
    const statements = Object.entries(page.statements), form = $("form");
    $(".statements").append(...statements.map(([item, text], n) => question(item, `${n + 1}. ${text}`, page.choices)));
    for (const [item, value] of Object.entries(page.answers)) form.elements[item].value = value;
    form.onchange = ({ target }) => send({ type: "answer", item: target.name, value: Number(target.value) });
    onSubmit((given) => {
      const skipped = statements.length - Object.keys(given).length;
      if (!skipped || confirm(`Go on with ${some(skipped, "statement")} skipped?`)) send({ type: "answers_done" });
    });
    const tally = ({ answers }) => {
      $(".tally").textContent = `${Object.keys(answers).length} of ${statements.length} answers saved`;
    };
    tally(page);
    return tally;
  },

  background(page, { send }) {
    $(".questions").append(...BACKGROUND.map((asked) => question(...asked)));
    onSubmit(({ age, gender, skill, form }) => {
      const background = { age: Number(age) || null, gender: gender || null, skill: Number(skill) || null, form };
      send({ type: "background", background });
    });
  },

  lobby(page, { send, finish }) {
    const { player, phase, counted, protocol, last_game: last } = page;
    const done = player && phase === "test" && counted.test >= protocol.test_games;
    $(".step").textContent = !player ? "" : done ? "All done" : "Step 3 of 3";
    $("h1").textContent = done ? "Thank you for taking part" : gameName(page);
    if (last) {
      const short = last.levels < protocol.min_levels ? " That was too short to count, so have another go." : "";
      $(".result").textContent = `Game over on level ${last.levels}, with ${some(last.points, "point")}.${short}`;
    }
    const counts = protocol.min_levels > 1 ? ` It counts once you have played level ${protocol.min_levels}.` : "";
    $(".next").textContent = !player ? "Nothing is recorded."
      : done ? "You have played all the games that we need. You may play again as often as you like."
      : (phase === "test" ? "This is a game that we study. Play however you like." : "Get a feel for the game.") + counts;
    if (done) $(".play").textContent = "Play again";
    Object.assign($(".finish"), { hidden: !done, onclick: finish });
    main.querySelectorAll("[data-piece]").forEach(drawPiece);
    offerPlay(page, send);
  },

  interval(page, { send }) {
    $(".step").textContent = gameName(page);
    $("h1").textContent = `Level ${page.level} cleared`;
    $(".result").textContent = `You have ${some(page.points, "point")} and ${some(page.lives, "life", "lives")}.`;
    $(".end").onclick = () => {
      const counts = page.level >= page.protocol.min_levels;
      if (counts || confirm("This game is still too short to count. End it anyway?")) send({ type: "end_game" });
    };
    offerPlay(page, send);
  },

  level(page) {
    $(".step").textContent = gameName(page);
    $(".level").textContent = page.level;
    board = new Board($("canvas"), page.maze);
  },

  farewell({ title, text, action }) {
    $("h1").textContent = title;
    $(".result").textContent = text;
    Object.assign($("button"), { textContent: action, onclick: () => location.reload() });
  },
};

export function showPage(page, actions) {
  main.replaceChildren(document.getElementById(page.page).content.cloneNode(true));
  main.dataset.page = page.page;
  scrollTo(0, 0);
  return PAGES[page.page](page, actions);
}

export function showFrame(frame) {
  board.show(frame);
  $(".points").textContent = figure(frame.points);
  $(".lives").textContent = frame.lives;
  $(".hunt").value = frame.hunt ?? 0;
  const prompt = PROMPTS[frame.state] ?? "";
  if ($(".prompt").textContent !== prompt) Object.assign($(".prompt"), { textContent: prompt, hidden: !prompt });
}
