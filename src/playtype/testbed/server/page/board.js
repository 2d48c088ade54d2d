// Draws the server's frames, gliding each piece from cell to cell. No rule of the game is here.

const SIZE = 20;
const FLOOR = "#0d1820", WALL = "#24404d", HOUSE = "#2b2440", TEAL = "#5eead4", GOLD = "#fcd779";
const GHOSTS = ["#ff8a70", "#c79bff"], HUNTED = "#8ec9ff";
const ANGLES = [-Math.PI / 2, Math.PI / 2, 0, Math.PI]; // up, down, right, left

function disc(pen, colour, x, y, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function polygon(pen, colour, points) {
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = 0.08;
  pen.lineJoin = "round";
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.closePath();
  pen.fill();
  pen.stroke();
}

// Each piece is drawn around the origin, in a cell that is one unit wide.
const PIECES = {
  dot: (pen) => disc(pen, "#cfe0e4", 0, 0, 0.09),
  pill(pen, { dormant } = {}) {
    polygon(pen, dormant ? "#6f6444" : GOLD, [[0, -0.28], [0.28, 0], [0, 0.28], [-0.28, 0]]);
  },
  player(pen, { direction = 2 } = {}) {
    pen.rotate(ANGLES[direction]);
    polygon(pen, TEAL, [[0.38, 0], [-0.32, 0.33], [-0.16, 0], [-0.32, -0.33]]);
  },
  ghost(pen, { colour = GHOSTS[0], spin = 0, spikes = 0.45 } = {}) {
    const corner = (_, n) => {
      const angle = spin + (n * Math.PI) / 8, reach = n % 2 ? 0.31 : spikes;
      return [reach * Math.cos(angle), reach * Math.sin(angle)];
    };
    polygon(pen, colour, Array.from({ length: 16 }, corner));
    disc(pen, FLOOR, -0.11, -0.03, 0.07);
    disc(pen, FLOOR, 0.11, -0.03, 0.07);
  },
  cherry(pen) {
    polygon(pen, "#7ddc86", [[0, 0], [0.06, -0.3], [0.28, -0.34], [0.08, -0.26]]);
    disc(pen, "#f4436c", -0.02, 0.12, 0.26);
    disc(pen, "#ffc2d0", -0.1, 0.04, 0.06);
  },
  teleporter(pen) {
    pen.strokeStyle = "#6cb8ff";
    pen.lineWidth = 0.06;
    for (const radius of [0.16, 0.33]) {
      pen.beginPath();
      pen.arc(0, 0, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  },
};

const place = (cell) => [cell % SIZE, Math.floor(cell / SIZE)];

function put(pen, piece, [x, y], look) {
  pen.save();
  pen.translate(x + 0.5, y + 0.5);
  PIECES[piece](pen, look);
  pen.restore();
}

function penFor(canvas, cells) {
  const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(pixels / cells, 0, 0, pixels / cells, 0, 0);
  return pen;
}

export function drawPiece(canvas) {
  put(penFor(canvas, 1.2), canvas.dataset.piece, [0.1, 0.1]);
}

class Glide {
  to(cell, ms, now) {
    if (cell === this.cell) return;
    const [x, y] = place(cell), [oldX, oldY] = place(this.cell ?? cell);
    const jumped = this.cell === undefined || Math.abs(x - oldX) + Math.abs(y - oldY) > 2;
    Object.assign(this, { from: jumped ? [x, y] : this.at(now), cell, since: now, ms });
  }

  at(now) {
    const done = Math.min(1, Math.max(0, (now - this.since) / this.ms));
    return place(this.cell).map((end, axis) => this.from[axis] + (end - this.from[axis]) * done);
  }
}

export class Board {
  constructor(canvas, rows) {
    Object.assign(this, { canvas, rows, player: new Glide(), ghosts: [new Glide(), new Glide()] });
    this.corridors = this.traceCorridors();
    requestAnimationFrame(() => this.draw());
  }

  show(frame) {
    const now = performance.now();
    this.frame = frame;
    this.player.to(frame.player, frame.player_ms, now);
    // A ghost is already in the cell that it glides to, so it must not be drawn far behind.
    frame.ghosts.forEach((ghost, n) => ghost && this.ghosts[n].to(ghost[0], frame.ghost_ms * 0.6, now));
  }

  traceCorridors() {
    const path = new Path2D(), open = (x, y) => (this.rows[y]?.[x] ?? "#") !== "#";
    this.rows.forEach((row, y) => [...row].forEach((mark, x) => {
      const ends = [[x + 1, y], [x, y + 1]].filter((end) => open(...end));
      if (mark === "T") ends.push([x ? SIZE : -1, y]);
      for (const [endX, endY] of open(x, y) ? ends : []) {
        path.moveTo(x + 0.5, y + 0.5);
        path.lineTo(endX + 0.5, endY + 0.5);
      }
    }));
    return path;
  }

  drawMaze(pen, hunting) {
    pen.clearRect(0, 0, SIZE, SIZE);
    pen.fillStyle = WALL;
    pen.beginPath();
    pen.roundRect(0, 0, SIZE, SIZE, 0.5);
    pen.fill();
    Object.assign(pen, { strokeStyle: FLOOR, lineWidth: 1.1, lineCap: "round" });
    pen.stroke(this.corridors);
    const cells = [...this.rows.join("")];
    const [houseX, houseY] = place(cells.indexOf("H"));
    pen.fillStyle = HOUSE;
    pen.beginPath();
    pen.roundRect(houseX - 0.05, houseY + 0.05, 2.1, 2, [0, 0, 0.5, 0.5]);
    pen.fill();
    pen.fillStyle = GHOSTS[1];
    if (!hunting) pen.fillRect(houseX - 0.05, houseY + 0.05, 2.1, 0.09);
    cells.forEach((mark, cell) => mark === "T" && put(pen, "teleporter", place(cell)));
  }

  draw() {
    if (!this.canvas.isConnected) return;
    requestAnimationFrame(() => this.draw());
    const { frame } = this, now = performance.now(), pen = penFor(this.canvas, SIZE);
    if (!frame) return;
    const hunting = frame.hunt !== null;
    this.drawMaze(pen, hunting);
    for (const cell of frame.dots) put(pen, "dot", place(cell));
    for (const cell of frame.pills) put(pen, "pill", place(cell), { dormant: hunting });
    if (frame.cherry !== null) put(pen, "cherry", place(frame.cherry));
    // The ghosts get their spikes back, and then their colour, as the hunt runs out.
    const recovered = hunting ? Math.max(0, 1 - frame.hunt / 0.3) : 1;
    frame.ghosts.forEach((ghost, n) => {
      if (!ghost) return;
      const colour = !hunting || (recovered && Math.floor(now / 250) % 2) ? GHOSTS[n] : HUNTED;
      pen.globalAlpha = ghost[1] ? 0.4 : 1;
      put(pen, "ghost", this.ghosts[n].at(now), { colour, spin: now / 900, spikes: 0.31 + 0.14 * recovered });
    });
    pen.globalAlpha = 1;
    put(pen, "player", this.player.at(now), { direction: frame.direction });
  }
}
