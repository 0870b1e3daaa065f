// One clip's picture: its waveform, its mel with the pitch and the tokens on it, and a player.

const PICTURE = {left: 52, right: 56, wave: 52, mel: 210, tokens: 24, times: 20, leastPerS: 90, mostPerS: 700};
const INK = {back: '#0d0f17', label: '#a7b0c2', wave: '#7f9cc9', pitch: '#4ff0e0', token: '#eef1f7'};
const HEAT = [[13, 15, 23], [45, 22, 92], [122, 38, 122], [203, 66, 104], [248, 140, 76], [253, 240, 176]];

function decode(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// Slaney's scale, as the features use.
const melOf = hz => hz < 1000 ? 3 * hz / 200 : 15 + 27 * Math.log(hz / 1000) / Math.log(6.4);

function melImage(clip) {
  const values = decode(clip.mel), bands = values.length / clip.columns, image = new ImageData(clip.columns, bands);
  values.forEach((value, i) => {
    const place = value / 256 * (HEAT.length - 1), stop = Math.floor(place), share = place - stop;
    const at = 4 * ((bands - 1 - Math.floor(i / clip.columns)) * clip.columns + i % clip.columns);
    for (let c = 0; c < 3; c++) image.data[at + c] = HEAT[stop][c] * (1 - share) + HEAT[stop + 1][c] * share;
    image.data[at + 3] = 255;
  });
  const canvas = el('canvas', {width: clip.columns, height: bands});
  canvas.getContext('2d').putImageData(image, 0, 0);
  return canvas;
}

function label(pen, text, x, y, align, colour = INK.label) {
  Object.assign(pen, {fillStyle: colour, textAlign: align, textBaseline: 'middle'});
  pen.fillText(text, x, y);
}

// Full scale is the strip's height, so that a quiet or clipped clip looks it.
function drawWave(pen, clip, xOf) {
  const outline = decode(clip.outline), yOf = byte => 4 + (PICTURE.wave - 8) * (1 - byte / 255);
  pen.beginPath();
  for (let i = 0; i < clip.columns; i++) pen.lineTo(xOf(i * clip.column_s), yOf(outline[2 * i + 1]) - 0.4);
  for (let i = clip.columns; i-- > 0;) pen.lineTo(xOf(i * clip.column_s), yOf(outline[2 * i]) + 0.4);
  pen.fillStyle = INK.wave;
  pen.fill();
  pen.fillStyle = '#ffffff28';
  pen.fillRect(xOf(0), yOf(127.5) - 0.5, xOf(clip.shown_s) - xOf(0), 1);
  label(pen, '0', PICTURE.left - 6, yOf(127.5), 'right');
}

function drawMel(pen, clip, xOf) {
  const {wave: top, mel: height} = PICTURE, low = melOf(clip.low_hz), span = melOf(clip.high_hz) - low;
  pen.drawImage(melImage(clip), xOf(-clip.column_s / 2), top, xOf(clip.columns * clip.column_s) - xOf(0), height);
  for (const hz of [500, 1000, 2000, 4000, 7000, 12000, 20000]) {
    const share = (melOf(hz) - low) / span;
    if (share > 0.03 && share < 0.99) label(pen, hz < 1000 ? `${hz} Hz` : `${hz / 1000} kHz`, PICTURE.left - 6, top + height * (1 - share), 'right');
  }
}

// On a logarithmic axis of its own, at the right: on the mel's axis a voice would span a few pixels.
function drawPitch(pen, clip, xOf) {
  const voiced = clip.pitch.filter(hz => hz > 0);
  const low = Math.log(Math.min(50, ...voiced.map(hz => hz * 0.9))), high = Math.log(Math.max(500, ...voiced.map(hz => hz * 1.1)));
  const yOf = hz => PICTURE.wave + PICTURE.mel * (high - Math.log(hz)) / (high - low);
  pen.beginPath();
  clip.pitch.forEach((hz, i) => {
    if (!(hz > 0)) return;
    if (!(clip.pitch[i - 1] > 0)) pen.moveTo(xOf(i * clip.column_s) - 0.1, yOf(hz));
    pen.lineTo(xOf(i * clip.column_s), yOf(hz));
  });
  Object.assign(pen, {lineCap: 'round', lineJoin: 'round'});
  for (const [strokeStyle, lineWidth] of [[INK.back, 4.5], [INK.pitch, 2]]) Object.assign(pen, {strokeStyle, lineWidth}).stroke();
  for (const hz of [100, 200, 400, 800, 1600]) {
    if (Math.log(hz) < high) label(pen, `${hz} Hz`, xOf(clip.shown_s) + 6, yOf(hz), 'left', INK.pitch);
  }
}

// A boundary after n frames lies at n hops, as the durations were rounded.
function drawTokens(pen, clip, xOf) {
  const {wave: top, mel, tokens: height} = PICTURE;
  let start_s = 0;
  for (const [name, frames] of clip.tokens) {
    const left = xOf(start_s), right = xOf(Math.min(start_s += frames * clip.frame_s, clip.shown_s));
    if (right <= left) continue;
    pen.fillStyle = '#ffffff55';
    pen.fillRect(Math.round(left), top, 1, mel + height);
    Object.assign(pen, {fillStyle: INK.token, textAlign: 'center'});
    if (right - left > 4) pen.fillText(name, (left + right + 1) / 2, top + mel + height / 2 + 1, right - left - 2);
  }
}

function drawTimes(pen, clip, xOf, y) {
  const step = roundStep(90 / (xOf(1) - xOf(0)));
  for (let i = 0; i * step <= clip.shown_s; i++) label(pen, `${tidy(i * step)} s`, xOf(i * step), y, 'center');
}

// Gives the canvas, and the two conversions between seconds and pixels. A long clip is wider than the room.
function drawClip(clip, room) {
  const P = PICTURE, forLabels = (clip.tokens ?? []).reduce((sum, [name]) => sum + 5 + 9 * Math.min(name.length, 4), 0);
  const wanted = Math.max(P.leastPerS, forLabels / clip.measures.seconds);
  const perS = Math.min(P.mostPerS, Math.max(wanted, (room - P.left - P.right) / clip.shown_s));
  const width = Math.floor(P.left + perS * clip.shown_s + P.right);
  const height = P.wave + P.mel + (clip.tokens ? P.tokens : 0) + P.times;
  const scale = Math.min(devicePixelRatio, 16000 / width); // browsers limit a canvas's width
  const canvas = el('canvas', {width: Math.round(width * scale), height: Math.round(height * scale),
                               style: `width: ${width}px; height: ${height}px`});
  const pen = canvas.getContext('2d'), xOf = seconds => P.left + perS * seconds;
  pen.scale(scale, scale);
  pen.font = '11.5px system-ui, sans-serif';
  drawWave(pen, clip, xOf);
  drawMel(pen, clip, xOf);
  drawTimes(pen, clip, xOf, height - P.times / 2);
  if (clip.tokens) drawTokens(pen, clip, xOf);
  if (clip.pitch) drawPitch(pen, clip, xOf);
  return {canvas, xOf, secondsOf: x => Math.max(0, (x - P.left) / perS)};
}

function playableClip(clip, room) {
  const {canvas, xOf, secondsOf} = drawClip(clip, room), playhead = el('div', {class: 'playhead', hidden: ''});
  clip.url ??= URL.createObjectURL(new Blob([decode(clip.flac)], {type: 'audio/flac'}));
  const player = el('audio', {controls: '', src: clip.url});
  const picture = el('div', {class: 'picture'}, el('div', {class: 'sheet'}, canvas, playhead));
  const follow = () => {
    const x = xOf(player.currentTime);
    playhead.hidden = false;
    playhead.style.left = `${x}px`;
    if (x < picture.scrollLeft || x > picture.scrollLeft + picture.clientWidth) picture.scrollLeft = x - PICTURE.left;
    if (!player.paused) requestAnimationFrame(follow);
  };
  player.onplay = player.onseeked = follow;
  canvas.onclick = event => {
    player.currentTime = secondsOf(event.offsetX);
    player.play().catch(() => {}); // the player shows its own failure
  };
  return {picture, player};
}
