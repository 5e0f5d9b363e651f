# Which predicates two things allow, and where their boxes must be. This file is model-written.
#
#   subject, object  roles from internal/nouns; "object" is any thing that stands alone
#   where            an arrangement of the two boxes, from arrangements.go
#   predicates       Visual Genome's names. Geometry takes the first; the captioner may prefer another
#   weight           how readily people mention it
#   converse         what the object is to the subject, and how readily they mention that
#   exclusive        the object has one such subject at most
#   rests            which of the two the other bears. A later rule that would bear it too is then unlikely

# Clothes and parts.
- {subject: [person], object: [headwear], where: around head, predicates: [wearing], weight: 1, exclusive: true, converse: {"on": 0.5}}
- {subject: [person], object: [top], where: around torso, predicates: [wearing], weight: 1.2, exclusive: true, converse: {"on": 0.6}}
- {subject: [person], object: [bottoms, footwear], where: around legs, predicates: [wearing], weight: 1, exclusive: true, converse: {"on": 0.5}}
- {subject: [person], object: [outfit], where: around, predicates: [wearing], weight: 0.8, exclusive: true, converse: {"on": 0.4}}
- {subject: [person, animal], object: [body part, hair], where: around, predicates: [has], weight: 0.5, exclusive: true}
- {subject: [vehicle, cart, skateboard], object: [vehicle part], where: around, predicates: [has], weight: 0.8, exclusive: true, converse: {"on": 0.7}}
- {subject: [building], object: [building part, clock], where: around, predicates: [has], weight: 0.7, exclusive: true, converse: {"on": 0.6}}
- {subject: [laptop], object: [keyboard, screen], where: around, predicates: [has], weight: 0.6, converse: {"on": 0.4}}
- {subject: [sink], object: [faucet], where: touching, predicates: [has], weight: 0.6, converse: {above: 0.4}}

# Actions.
- {subject: [person], object: [mount], where: astride, predicates: [riding, near], rests: subject, weight: 1, converse: {under: 0.3}}
- {subject: [person], object: [board], where: atop, predicates: ["on", riding], weight: 1, exclusive: true, converse: {under: 0.5}}
- {subject: [person], object: [handheld], where: in hand, predicates: [holding, near], rests: object, weight: 0.8, exclusive: true}
- {subject: [person], object: [food], where: in hand, predicates: [holding, eating, near], rests: object, weight: 0.85, exclusive: true}
- {subject: [person], object: [carried, board], where: in hand, predicates: [carrying, near], rests: object, weight: 0.7, exclusive: true}
- {subject: [person], object: [laptop, computer], where: touching, predicates: [using, near], weight: 0.6, converse: {in front of: 0.4}}
- {subject: [person], object: [umbrella], where: beneath, predicates: [under, holding], weight: 0.9, converse: {above: 0.7}}
- {subject: [animal], object: [food], where: touching, predicates: [near, eating], weight: 0.6}
- {subject: [person, cat, dog, bird], object: [seat], where: seated, predicates: [sitting on, lying on, standing on, near], rests: subject, weight: 0.9, converse: {under: 0.3}}
- {subject: [person], object: [car, truck, bus, train, boat], where: within, predicates: [in, "on", in front of], rests: subject, weight: 0.5}

# Support.
- {subject: [food, utensil], object: [plate, tray, pan, dish], where: within, predicates: ["on"], rests: subject, weight: 1, converse: {under: 0.35}}
- {subject: [food, utensil, plant], object: [container], where: resting, predicates: [in], rests: subject, weight: 0.8, converse: {has: 0.3}}
- {subject: [portable], object: [surface], where: resting, predicates: ["on"], rests: subject, weight: 1, converse: {under: 0.35}}
- {subject: [portable], object: [seat], where: resting, predicates: ["on"], rests: subject, weight: 0.9, converse: {under: 0.25}}
- {subject: [sink], object: [counter], where: resting, predicates: [in], rests: subject, weight: 0.6}
- {subject: [person, animal], object: [ground], where: standing, predicates: ["on", standing on, walking on, sitting on, lying on], rests: subject, weight: 0.8, converse: {under: 0.25}}
- {subject: [vehicle], object: [ground], where: standing, predicates: ["on", parked on], rests: subject, weight: 1, converse: {under: 0.3}}
- {subject: [object], object: [ground], where: standing, predicates: ["on"], rests: subject, weight: 0.45}
- {subject: [boat, person, animal, surfboard], object: [water], where: standing, predicates: [in], rests: subject, weight: 0.7}
- {subject: [airplane, kite, bird], object: [sky], where: within, predicates: [in, flying in], weight: 1}

# Positions.
- {subject: [sky], object: [object, backdrop], where: overhead, predicates: [above], weight: 0.8, converse: {under: 0.25}}
- {subject: [sky], object: [ground, water], where: overhead, predicates: [above], weight: 0.4}
- {subject: [backdrop], object: [object], where: backing, predicates: [behind], weight: 0.55, converse: {in front of: 0.4}}
- {subject: [backdrop], object: [backdrop, ground], where: beside, predicates: [near], weight: 0.3}
- {subject: [chair], object: [surface], where: touching, predicates: [near], weight: 0.6, converse: {near: 0.4}}
- {subject: [object], object: [object], where: beside, predicates: [near], weight: 0.5}
- {subject: [object], object: [object], where: hidden by, predicates: [behind], weight: 0.45, converse: {in front of: 0.45}}
- {subject: [object], object: [object], where: over, predicates: [above], weight: 0.3, converse: {under: 0.25}}
