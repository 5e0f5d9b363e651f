# Kinds of object and their parts. This file is model-written, and its numbers are estimates.
# docs/parts.md describes the format.

# Kinds that the rules refer to.

setting:
  names: [air, airport, area, backdrop, background, bathroom, beach, bedroom, branch, carpet, ceiling,
    city, close-up, closeup, coast, corner, counter, countertop, court, desert, desk, dirt, distance,
    dock, farm, field, floor, foreground, forest, garden, grass, ground, harbor, highway, hill, hillside,
    image, intersection, kitchen, lake, land, landscape, lawn, ledge, market, meadow, mountain, ocean,
    office, park, parking lot, pasture, path, pavement, photo, photograph, picture, platform, pond, pool,
    portrait, restaurant, river, road, rock, room, rug, runway, sand, scene, sea, shelf, shore, shot,
    sidewalk, sky, slope, snow, station, store, street, surface, table, town, track, trail, view, wall,
    water, wave, yard, zoo]

body part:
  names: [ankle, arm, back, belly, body, breast, cheek, chest, chin, ear, elbow, eye, eyebrow, face,
    finger, foot, forehead, hand, head, knee, leg, limb, lip, mouth, neck, nose, shoulder, skin, stomach,
    thigh, throat, thumb, toe, torso, wrist]

attire:
  names: [apron, backpack, beanie, beard, belt, bikini, blazer, blouse, boot, bracelet, cap, coat, dress,
    earring, eyeglasses, glasses, glove, goggles, gown, hair, hat, headband, helmet, hood, hoodie, jacket,
    jeans, jersey, leggings, mask, mustache, necklace, necktie, outfit, pants, ponytail, robe, sandal,
    scarf, shirt, shoe, shorts, skirt, sleeve, sneaker, sock, suit, sunglasses, sweater, sweatshirt,
    swimsuit, t-shirt, tank top, tie, trousers, uniform, vest, watch, wetsuit, wristband]

# People.

person:
  names: [adult, athlete, baker, batter, biker, catcher, chef, cook, customer, cyclist, dancer, doctor,
    driver, farmer, firefighter, friend, goalie, hiker, human, jockey, motorcyclist, musician, nurse,
    officer, passenger, pedestrian, player, rider, runner, skateboarder, skater, skier, snowboarder,
    soldier, spectator, student, surfer, teacher, teenager, tourist, umpire, vendor, worker]
  parts:
    hair:
      telling: 0.7
      largest: 0.3
      colors: [black, blond, brown, gray, red]
      also: [haired, bald, blond, hat, cap, helmet]
    hat: {telling: 0.8, largest: 0.2, evidence: 0.6, or: [helmet], also: [cap, beanie]}
    shirt: &shirt
      telling: 1
      largest: 0.75
      or: [jacket, wetsuit]
      also: [t-shirt, blouse, sweater, hoodie, coat, suit, jersey, uniform, outfit, dress, gown, shirtless, dressed]
    pants: {telling: 0.6, evidence: 0.55, or: [shorts, skirt], also: [jeans, trousers, dress, suit, wetsuit, uniform, dressed]}
man: {is: person, names: [businessman, cowboy, father, fisherman, gentleman, groom, guy, policeman]}
woman:
  is: person
  names: [bride, businesswoman, lady, mother]
  parts:
    shirt: {<<: *shirt, or: [jacket, wetsuit, dress]}
child: {is: person, names: [baby, infant, kid, toddler]}
boy: {is: child}
girl: {is: child}

# Animals.

animal:
  names: [creature]

bird:
  is: animal
  names: [albatross, auk, auklet, avocet, bittern, blackbird, bluebird, bluejay, bobolink, budgie,
    bulbul, bunting, buzzard, canary, cardinal, catbird, chick, chickadee, chicken, cockatiel, cockatoo,
    condor, coot, cormorant, cowbird, creeper, crossbill, crow, cuckoo, curlew, dove, duck, duckling,
    eagle, egret, emu, falcon, finch, flamingo, flicker, flycatcher, frigatebird, fulmar, gannet,
    goldfinch, goose, grackle, grebe, grosbeak, grouse, guillemot, gull, hawk, hen, heron, hornbill,
    hummingbird, ibis, jay, junco, kestrel, killdeer, kingbird, kingfisher, kinglet, kittiwake, lark,
    loon, macaw, magpie, mallard, meadowlark, merganser, mockingbird, nighthawk, nightingale, nuthatch,
    oriole, osprey, ostrich, owl, parakeet, parrot, partridge, peacock, pelican, penguin, petrel,
    pheasant, phoebe, pigeon, pipit, plover, puffin, quail, raven, roadrunner, robin, rooster, sandpiper,
    seabird, seagull, shorebird, shrike, songbird, sparrow, starling, stork, swallow, swan, tanager, tern,
    thrasher, thrush, tit, titmouse, toucan, towhee, vireo, vulture, wagtail, warbler, waterfowl, waxwing,
    woodpecker, wren]
  parts:
    # The detector scores these low beside the whole bird, yet places them well.
    beak: {telling: 0.8, largest: 0.2, evidence: 0.06, also: [bill, billed, beaked]}
    head: {telling: 0.9, largest: 0.4, evidence: 0.02, also: [crown, headed, crowned, capped]}
    wings: {telling: 0.7, largest: 0.6, evidence: 0.04, also: [winged]}
    belly: {telling: 1, evidence: 0.03, also: [breast, chest, bellied, breasted]}
    tail: {telling: 0.3, largest: 0.35, evidence: 0.12, also: [tailed]}
    legs: {telling: 0.3, largest: 0.25, evidence: 0.08, also: [foot, legged, footed]}

mammal:
  is: animal
  parts:
    head: {telling: 0.7, also: [face, headed, faced]}
    tail: {telling: 0.4, largest: 0.25, evidence: 0.4, also: [tailed]}
dog:
  is: mammal
  names: [beagle, bulldog, chihuahua, collie, corgi, dachshund, dalmatian, greyhound, hound, husky,
    labrador, pit bull, poodle, pug, puppy, retriever, rottweiler, spaniel, terrier, german shepherd]
  parts:
    nose: {telling: 0.6, largest: 0.1, colors: [black, brown, pink]}
    ears: {telling: 0.8, largest: 0.25}
    collar: {telling: 1, largest: 0.15, evidence: 0.6}
cat:
  is: mammal
  names: [kitten, kitty, tabby]
  parts:
    paws: {telling: 0.7, largest: 0.15}
    collar: {telling: 1, largest: 0.15, evidence: 0.6}
horse:
  is: mammal
  names: [donkey, foal, mare, mule, pony, stallion]
  parts:
    mane: {telling: 1, largest: 0.25}
    saddle: {telling: 0.8, largest: 0.25, evidence: 0.6}
cow:
  is: mammal
  names: [bison, buffalo, bull, calf, cattle, ox, yak]
  parts:
    horns: {telling: 0.8, largest: 0.15, evidence: 0.6}
sheep: {is: mammal, names: [ewe, lamb, ram]}
goat:
  is: mammal
  parts:
    horns: {telling: 0.8, largest: 0.15, evidence: 0.6}
bear:
  is: mammal
  names: [grizzly, panda, polar bear]
  parts:
    nose: {telling: 0.6, largest: 0.1, colors: [black, brown, pink]}
deer:
  is: mammal
  names: [antelope, elk, gazelle, moose, reindeer]
  parts:
    antlers: {telling: 1, largest: 0.35, evidence: 0.6, also: [horn]}
elephant:
  is: mammal
  parts:
    tusks: {telling: 1, largest: 0.1, evidence: 0.5}
    ears: {telling: 0.7, largest: 0.35}
    trunk: {telling: 0.7, largest: 0.35}
fox: {is: mammal, names: [coyote, wolf]}
lion: {is: mammal, names: [lioness]}
monkey: {is: mammal, names: [ape, baboon, chimpanzee, gorilla]}
pig: {is: mammal, names: [boar, piglet]}
rabbit:
  is: mammal
  names: [bunny, hare]
  parts:
    ears: {telling: 1, largest: 0.3}
squirrel:
  is: mammal
  names: [chipmunk]
  parts:
    tail: {telling: 1, also: [tailed]}

# One colour would misdescribe most of a patterned coat, so these inherit nothing from mammal.
giraffe:
  is: animal
  parts:
    mane: {largest: 0.2}
zebra:
  is: animal
  parts:
    nose: {largest: 0.08, also: [muzzle]}
tiger: {is: animal, names: [cheetah, leopard]}

fish:
  is: animal
  names: [goldfish, koi, shark, trout]
  parts:
    fins: {telling: 0.8, largest: 0.3}
    tail: {telling: 0.8, largest: 0.35}
turtle:
  is: animal
  names: [tortoise]
  parts:
    shell: {telling: 1, largest: 0.85}
    head: {largest: 0.25}
insect:
  is: animal
  names: [ant, bee, beetle, bug, dragonfly, grasshopper, ladybug, wasp]
  parts:
    head: {largest: 0.25}
butterfly:
  is: insect
  names: [moth]
  parts:
    wings: {telling: 1, largest: 1, also: [winged]}

# Plants.

plant:
  names: [bush, fern, houseplant, shrub]
  parts:
    leaves: {telling: 0.7, largest: 0.9, evidence: 0.6, also: [foliage, leafy]}
potted plant:
  is: plant
  parts:
    pot: {telling: 1, also: [planter, vase]}
flower:
  is: plant
  names: [bloom, blossom, carnation, chrysanthemum, crocus, daffodil, dahlia, daisy, dandelion, geranium,
    hibiscus, hydrangea, iris, lily, lotus, magnolia, marigold, orchid, pansy, peony, petunia, poppy,
    rose, sunflower, tulip, wildflower]
  parts:
    petals: {telling: 1, largest: 1}
    center: {ask: flower center, telling: 0.8, largest: 0.3, evidence: 0.15, also: [centre, stamen]}
tree:
  is: plant
  names: [birch, maple, oak, palm, pine, willow]

# Vehicles.

vehicle: {}
car:
  is: vehicle
  names: [cab, jeep, minivan, sedan, suv, taxi, van]
  parts:
    wheels: {telling: 0.5, largest: 0.2, also: [tire]}
    door: {telling: 0.6, largest: 0.35}
truck:
  is: vehicle
  names: [ambulance, fire engine, firetruck, lorry, pickup, tractor]
  parts:
    wheels: {telling: 0.5, largest: 0.2, also: [tire]}
    door: {telling: 0.7, largest: 0.3}
bus:
  is: vehicle
  names: [double-decker, minibus]
  parts:
    wheels: {telling: 0.5, largest: 0.15, also: [tire]}
    bumper: {telling: 0.6, largest: 0.2}
train:
  is: vehicle
  names: [locomotive, train car, train engine, tram, trolley]
  parts:
    door: {telling: 0.8, largest: 0.2}
motorcycle:
  is: vehicle
  names: [dirt bike, moped, motor bike, motorbike, scooter]
  parts:
    seat: {telling: 0.8, largest: 0.2}
    fuel tank: {telling: 1, largest: 0.2, also: [tank]}
    wheels: {telling: 0.3, largest: 0.35, evidence: 0.12, also: [tire]}
bicycle:
  is: vehicle
  names: [bike]
  parts:
    seat: {telling: 0.8, largest: 0.1, also: [saddle]}
    basket: {telling: 1, largest: 0.2, evidence: 0.6}
airplane:
  is: vehicle
  names: [aeroplane, aircraft, airliner, biplane, jet, jetliner, plane]
  parts:
    tail: {telling: 1, largest: 0.3}
    wings: {telling: 0.6}
    engines: {telling: 0.6, largest: 0.15, evidence: 0.6}
boat:
  is: vehicle
  names: [canoe, ferry, kayak, sailboat, ship, yacht]
  parts:
    sail: {telling: 1, largest: 0.8, evidence: 0.6}
    hull: {telling: 0.8, largest: 0.7}

# Buildings and the street.

building:
  names: [barn, cabin, castle, church, cottage, house]
  parts:
    roof: {telling: 1}
    door: {telling: 0.8, largest: 0.15}
tower:
  is: building
  names: [lighthouse, steeple]
sign:
  names: [stop sign, street sign]
traffic light: {names: [stoplight, traffic signal]}
fire hydrant:
  names: [hydrant]
  parts:
    cap: {telling: 1, largest: 0.35, also: [top]}
parking meter: {}

# Furniture and fittings.

furniture: {}
chair:
  is: furniture
  names: [armchair, stool]
  parts:
    seat: {telling: 0.8}
    cushion: {telling: 1, evidence: 0.6}
couch:
  is: furniture
  names: [loveseat, sofa]
  parts:
    pillow: {telling: 1, largest: 0.25, evidence: 0.6, also: [cushion]}
bed:
  is: furniture
  parts:
    pillow: {telling: 0.9, largest: 0.2, evidence: 0.6}
    blanket: {telling: 1, largest: 0.9, evidence: 0.6, also: [bedding, bedspread, comforter, duvet, quilt, sheet]}
    headboard: {telling: 0.7, largest: 0.4, evidence: 0.6}
bench: {is: furniture}
cabinet: {is: furniture, names: [cupboard, dresser]}
lamp:
  is: furniture
  parts:
    lampshade: {telling: 1, largest: 0.7, evidence: 0.6, also: [shade]}
toilet:
  parts:
    lid: {telling: 0.8, also: [seat]}
sink:
  parts:
    faucet: {telling: 0.8, largest: 0.3, also: [tap]}

# Appliances and devices.

oven: {names: [stove]}
microwave: {names: [microwave oven]}
refrigerator:
  names: [fridge]
  parts:
    door: {largest: 0.8}
toaster: {}
hair dryer: {names: [hair drier]}
television: {names: [monitor, tv]}
laptop:
  names: [laptop computer]
  parts:
    keyboard: {telling: 1}
keyboard:
  parts:
    keys: {telling: 0.8, largest: 0.9}
mouse: {}
remote: {names: [remote control]}
phone: {names: [cellphone, smartphone]}
clock:
  parts:
    dial: {telling: 1, largest: 0.9, also: [face]}

# Things carried, and things played with.

umbrella:
  names: [parasol]
  parts:
    handle: {largest: 0.15}
bag:
  names: [handbag, purse]
  parts:
    strap: {telling: 0.8, largest: 0.4, evidence: 0.6, or: [handle]}
suitcase:
  names: [luggage]
  parts:
    handle: {telling: 0.8, largest: 0.25}
teddy bear:
  names: [stuffed animal, stuffed bear, teddy]
  parts:
    nose: {telling: 0.6, largest: 0.1, colors: [black, brown, pink]}
    bow: {telling: 1, largest: 0.2, evidence: 0.6, also: [ribbon]}
kite:
  parts:
    tail: {telling: 0.8}
skateboard:
  parts:
    wheels: {telling: 1, largest: 0.15}
tennis racket:
  names: [racket, racquet]
  parts:
    handle: {telling: 0.8, largest: 0.3, also: [grip]}
ball: {}
baseball bat: {}
baseball glove: {names: [mitt]}
frisbee: {}
ski: {}
snowboard: {}
surfboard: {}
book: {}

# Tableware, tools and food.

utensil:
  parts:
    handle: {telling: 1, largest: 0.7}
fork: {is: utensil}
knife: {is: utensil}
spoon: {is: utensil}
toothbrush: {is: utensil}
scissors: {is: utensil}
bottle:
  parts:
    cap: {telling: 0.8, largest: 0.2, also: [lid]}
    label: {telling: 1, evidence: 0.6}
cup:
  names: [mug, teacup]
  parts:
    handle: {largest: 0.3}
vase:
  parts:
    flowers: {telling: 1, largest: 0.7, evidence: 0.6, also: [bouquet, rose, tulip]}
bowl: {}
plate: {}
wine glass: {}

food:
  names: [apple, banana, broccoli, carrot, orange, salad]
cake:
  is: food
  names: [cupcake]
  parts:
    frosting: {telling: 1, largest: 1, evidence: 0.6, also: [icing]}
donut:
  is: food
  names: [doughnut]
  parts:
    frosting: {telling: 1, largest: 1, evidence: 0.6, also: [icing, glaze, glazed]}
pizza:
  is: food
  parts:
    crust: {largest: 1}
sandwich: {is: food, names: [burger, hamburger]}
hot dog: {is: food, names: [hotdog]}
