# Plays each case's script to its exported classifier. The script's format is described in engines.py.
extends SceneTree


func text(digits):
	var bytes = PoolByteArray([120])  # A first letter keeps Godot from dropping a byte order mark.
	for i in range(0, digits.length(), 2):
		bytes.append(("0x" + digits.substr(i, 2)).hex_to_int())
	return bytes.get_string_from_utf8().substr(1)


func hex(value):
	return "-" if value == null else "x" + value.to_utf8().hex_encode()


func value(word):
	if word[0] == "s":
		return text(word.substr(1))
	if word[0] == "b":
		return word == "b1"
	var parts = word.substr(1).split("p")
	if parts[1] == "0":
		return int(parts[0])
	var half = floor(int(parts[1]) * 0.5)
	return int(parts[0]) * pow(2.0, half) * pow(2.0, int(parts[1]) - half)


func show(v):
	if v != null:
		var bits = StreamPeerBuffer.new()
		bits.put_double(v.score)
		var score = "#" + bits.data_array.hex_encode()
		var rules = PoolStringArray(v.rules).join(" ")
		prints("verdict", hex(v.label), score, int(v.provisional), hex(v.session), hex(v.segment), rules)


func play():
	var file = File.new()
	var classifier
	var player
	if file.open("res://saved.txt", File.READ) != OK:
		return
	var held = file.get_as_text()
	if file.open("res://script.txt", File.READ) != OK:
		return
	while not file.eof_reached():
		var words = file.get_line().split(" ")
		match words[0]:
			"case":
				print("case")
				classifier = load("res://case%s.gd" % words[1])
			"new":
				player = classifier.new()
			"end":
				show(player.end_segment())
			"verdict":
				show(player.verdict())
			"save":
				held = player.state()
			"damage":
				held = held.substr(0, held.length() - 2)
			"restore":
				var restored = classifier.new()
				if restored.restore(held):
					player = restored
				else:
					print("refused")
			"push":
				var event = {}
				for i in range(1, words.size(), 2):
					var path = words[i].split("/")
					var given = value(words[i + 1])
					if path.size() > 1:
						given = {text(path[1]): given}
					event[text(path[0])] = given
				show(player.push(event))
				if player.get("_readable") == false:
					print("unreadable")


func _init():
	play()
	quit()
