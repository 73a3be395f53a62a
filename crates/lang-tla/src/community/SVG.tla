---- MODULE SVG ----
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
\* These can be named, but not evaluated.
CONSTANTS SVGElemToString(_), SVGSerialize(_, _, _), NodeOfRingNetwork(_, _, _, _, _), NodesOfDirectedMultiGraph(_, _, _),
          PointOnLine(_, _, _)

LOCAL Spelt(numbers) == [field \in DOMAIN numbers |-> ToString(numbers[field])]

SVGElem(tag, attributes, parts, text) == [name |-> tag, attrs |-> attributes, children |-> parts, innerText |-> text]
LOCAL Shape(tag, numbers, more) == SVGElem(tag, Spelt(numbers) @@ more, << >>, "")

Line(fromX, fromY, toX, toY, more) == Shape("line", [x1 |-> fromX, y1 |-> fromY, x2 |-> toX, y2 |-> toY], more)
Circle(across, down, radius, more) == Shape("circle", [cx |-> across, cy |-> down, r |-> radius], more)
Rect(left, top, wide, high, more) == Shape("rect", [x |-> left, y |-> top, width |-> wide, height |-> high], more)
Text(left, top, text, more) == [Shape("text", [x |-> left, y |-> top], more) EXCEPT !.innerText = text]
Image(left, top, wide, high, link, more) == [Rect(left, top, wide, high, ("xlink:href" :> link) @@ more) EXCEPT !.name = "image"]
Group(parts, attributes) == SVGElem("g", attributes, parts, "")
Svg(parts, attributes) == SVGElem("svg", attributes, parts, "")
SVGDoc(picture, left, top, wide, high, more) ==
    LET box == ToString(left) \o " " \o ToString(top) \o " " \o ToString(wide) \o " " \o ToString(high)
        spaces == ("xmlns:xlink" :> "http://www.w3.org/1999/xlink") @@ [xmlns |-> "http://www.w3.org/2000/svg"]
    IN  Svg(<<picture>>, spaces @@ [viewBox |-> box] @@ more)
====
