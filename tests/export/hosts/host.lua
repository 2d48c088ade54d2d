-- Plays each case's script to its exported classifier. The script's format is described in engines.py.
setmetatable(_G, {
  __index = function(_, name) error("read of the global " .. name, 2) end,
  __newindex = function(_, name) error("write to the global " .. name, 2) end,
})

local function text(digits) return (digits:gsub("..", function(x) return string.char(tonumber(x, 16)) end)) end
local function hex(value)
  return value and "x" .. value:gsub(".", function(c) return ("%02x"):format(c:byte()) end) or "-"
end

local function value(word)
  local kind, rest = word:sub(1, 1), word:sub(2)
  if kind == "s" then return text(rest) elseif kind == "b" then return rest == "1" end
  local whole, power = rest:match("^(.*)p(.*)$")
  -- From Lua 5.3 on, a whole number arrives as an integer, as it would from a game.
  if power == "0" then return tonumber(whole) end
  local half = math.floor(tonumber(power) / 2)
  return tonumber(whole) * 2 ^ half * 2 ^ (tonumber(power) - half)
end

local function show(v)
  if not v then return end
  local score, provisional = ("%.17g"):format(v.score), v.provisional and 1 or 0
  print("verdict", hex(v.label), score, provisional, hex(v.session), hex(v.segment), table.concat(v.rules, " "))
end

local Classifier, player
local held = io.open("saved.txt"):read("*a")
for line in io.lines("script.txt") do
  local command, rest = line:match("^(%S*) ?(.*)$")
  if command == "case" then
    print("case")
    Classifier = dofile("case" .. rest .. ".lua")
  elseif command == "new" then player = Classifier.new()
  elseif command == "end" then show(player:end_segment())
  elseif command == "verdict" then show(player:verdict())
  elseif command == "save" then held = player:state()
  elseif command == "damage" then held = held:sub(1, -3)
  elseif command == "restore" then
    local restored = Classifier.new(held)
    if restored then player = restored else print("refused") end
  elseif command == "push" then
    local event = {}
    for name, inner, word in rest:gmatch("(%x+)/?(%x*) (%S+)") do
      event[text(name)] = inner ~= "" and { [text(inner)] = value(word) } or value(word)
    end
    local fine, result = pcall(player.push, player, event)
    if fine then show(result) elseif result:find("not a number") then print("unreadable") else error(result) end
  end
end
