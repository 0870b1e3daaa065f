// Histograms. An axis is {low, step}, and is the same for every speaker, so that they can be compared.

function roundStep(least) {
  const unit = 10 ** Math.floor(Math.log10(least));
  return unit * [1, 2, 5, 10].find(factor => factor * unit >= least);
}

const tidy = value => String(Number(value.toPrecision(6)));

// A bin that holds anything is at least a pixel and a half high, since the strays are what the reader looks for.
function bars(bins, width, height, describe) {
  const most = Math.max(...bins), binWidth = width / bins.length;
  return bins.map((n, i) => {
    const size = Math.max(1.5, height * n / most);
    return n > 0 && svg('rect', {x: i * binWidth, y: height - size, width: binWidth * 0.88, height: size},
                        describe && svg('title', {}, describe(i)));
  });
}

function histogram(bins, {low, step}, unit) {
  const width = 360, height = 90, span = step * bins.length, tick = roundStep(span / 7), labels = [];
  for (let value = Math.ceil(low / tick) * tick; value <= low + span && labels.length < 10; value += tick) {
    labels.push(svg('text', {x: width * (value - low) / span, y: height + 15}, tidy(value)));
  }
  const describe = i => `${tidy(low + i * step)} to ${tidy(low + (i + 1) * step)} ${unit}: ${counted(bins[i], 'clip')}`;
  return svg('svg', {viewBox: `-10 0 ${width + 20} ${height + 20}`, role: 'img'}, bars(bins, width, height, describe),
             svg('line', {x2: width, y1: height + 0.5, y2: height + 0.5}), labels);
}

function sparkline(bins) {
  return svg('svg', {viewBox: '0 0 120 20', width: 120, height: 20, preserveAspectRatio: 'none'},
             svg('line', {x2: 120, y1: 19.5, y2: 19.5}), bars(bins, 120, 20));
}
