//! A drawing as TikZ, in a file that LaTeX can both compile and `\input`.

use std::io;

use itertools::Itertools;
use strum::VariantArray;

use super::shape::{Colour, Face, Outline, Page, Painter, Pen, Shape, Spot, Text, rounded};
use super::tex::{FOREIGN, escape, foreign_in};

/// Points for each unit, until the finished picture is scaled.
const UNIT: f64 = 0.5;
/// TeX's numbers end at 16,383, and a PDF's page at 14,400 points.
const MAX_LENGTH: f64 = 14_000.0;
/// TeX keeps the whole picture in a memory of a fixed size.
const MAX_ELEMENTS: usize = 12_000;

pub struct Tikz;

impl Painter for Tikz {
    /// 12 cm, that of the text in an article or on a slide.
    fn page_width(&self) -> f64 {
        341.4
    }

    fn shape(&self, Shape { outline, pen, fill }: &Shape) -> String {
        let mut options = Vec::new();
        if let Some(Pen { colour, width, dashes }) = *pen {
            options.push(format!("draw={},line width={}", name(colour), length(width)));
            let pattern =
                |(dash, gap)| format!("dash pattern=on {} off {}", length(dash), length(gap));
            options.extend(dashes.map(pattern));
        }
        if let Some((colour, opacity)) = *fill {
            options.push(format!("fill={}", name(colour)));
            options.extend((opacity < 1.0).then(|| format!("fill opacity={opacity}")));
        }
        let path = |spots: &[Spot]| spots.iter().copied().map(point).join(" -- ");
        let path = match *outline {
            Outline::Line(ref spots) => path(spots),
            Outline::Polygon(ref spots) => path(spots) + " -- cycle",
            Outline::Circle(at, radius) => {
                format!("{} circle[radius={}]", point(at), length(radius))
            }
            Outline::Box(from, to, radius) => {
                options
                    .extend((radius > 0.0).then(|| format!("rounded corners={}", length(radius))));
                format!("{} rectangle {}", point(from), point(to))
            }
        };
        format!(r"\path[{}] {path};", options.join(","))
    }

    fn text(&self, text: &Text, has_halo: bool) -> String {
        let anchor = match text.anchor {
            0.0 => "base west",
            1.0 => "base east",
            _ => "base",
        };
        // TeX's own fonts come in few sizes, so all text is scaled from 10 points.
        let scale = text.size * UNIT / 10.0;
        let mut options = format!("anchor={anchor},text={},scale={scale:.2}", name(text.colour));
        if text.angle != 0.0 {
            options += &format!(",rotate={:.1}", -text.angle.to_degrees());
        }
        options += if has_halo { ",halo" } else { "" };
        let face = match text.face {
            Face::Plain => "",
            Face::Bold => r"\bfseries ",
            Face::Italic => r"\slshape ",
        };
        format!(r"\node[{options}] at {} {{{face}{}}};", point(text.at), escape(text.content))
    }

    fn warning(&self, texts: &str) -> Option<String> {
        let letters = foreign_in(texts).unique().take(20).join(" ");
        let warning = format!("pdfLaTeX has no {letters}, and prints each as a box with its code");
        (!letters.is_empty()).then_some(warning)
    }

    fn file(&self, &Page { width, height, zoom, .. }: &Page, body: &str) -> io::Result<String> {
        check_capacity(width.max(height) * zoom.max(1.0), body.lines().count())?;
        let colours = Colour::VARIANTS.iter().filter(|colour| body.contains(&name(**colour)));
        let colours = colours
            .map(|it| format!("\\definecolor{{{}}}{{HTML}}{{{:06X}}}\n", name(*it), *it as u32));
        let definitions =
            colours.chain(body.contains(r"\foreign").then(|| FOREIGN.into())).join("");
        let (across, down, scale) = (width * zoom, height * zoom, zoom / UNIT);
        let (own_width, own_height) = (width * UNIT, height * UNIT);
        // `\@nodocument` is `\relax` once a document has begun.
        Ok(format!(
            r"% A figure by lanesim. Compile it as it is, or \input it where tikz is loaded.
\expandafter\ifx\csname @nodocument\endcsname\relax
  % It shrinks where the line or the page is too small for it.
  \def\lanesimshow{{\pgfmathparse{{min({scale:.4},\linewidth/{own_width},0.8*\textheight/{own_height})}}%
    \scalebox{{\pgfmathresult}}{{\box0}}}}%
\else
  \documentclass{{article}}
  \usepackage[papersize={{{across:.1}pt,{down:.1}pt}},margin=0pt]{{geometry}}
  \usepackage{{tikz}}
  \pagestyle{{empty}}\topskip=0pt
  \def\lanesimshow{{\vbox to0pt{{\hbox to0pt{{\scalebox{{{scale:.4}}}{{\box0}}\hss}}\vss}}\end{{document}}}}
  \begin{{document}}
\fi
\setbox0=\hbox{{\normalfont\sffamily\fontsize{{10}}{{12}}\selectfont
\begin{{tikzpicture}}[x={UNIT}pt,y=-{UNIT}pt,line join=round,inner sep=0pt,outer sep=0pt,
  halo/.style={{fill=white,fill opacity=0.8,text opacity=1}}]
{definitions}\fill[white,use as bounding box] (0,0) rectangle ({width},{height});
{body}\end{{tikzpicture}}}}%
\lanesimshow
"
        ))
    }
}

fn check_capacity(length: f64, elements: usize) -> io::Result<()> {
    let fault = if elements > MAX_ELEMENTS {
        format!("has {elements} lines and labels, and TeX has memory for {MAX_ELEMENTS}")
    } else if length > MAX_LENGTH {
        "is longer than TeX's longest page".to_owned()
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!(
        "the figure {fault}; choose a shorter time (--from, --to), hide kinds of message (--hide) \
         or fields (sim.view.fields), or use svg"
    )))
}

fn name(colour: Colour) -> String {
    format!("lane{}", <&str>::from(colour))
}

fn point((x, y): Spot) -> String {
    format!("({},{})", rounded(x), rounded(y))
}

fn length(units: f64) -> String {
    format!("{}pt", rounded(units) * UNIT)
}
