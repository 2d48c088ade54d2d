// Plays each case's script to its exported classifier. The script's format is described in engines.py.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;

static class Host
{
    static string Text(string hex) => Encoding.UTF8.GetString(
        Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray());

    static string Hex(object text) =>
        text == null ? "-" : "x" + string.Concat(Encoding.UTF8.GetBytes((string)text).Select(b => b.ToString("x2")));

    static object Call(object target, string method, params object[] arguments) =>
        target.GetType().GetMethod(method).Invoke(target, arguments);

    static void Show(object verdict)
    {
        Func<string, object> get = name => verdict.GetType().GetProperty(name).GetValue(verdict);
        string score = "#" + string.Concat(BitConverter.GetBytes((double)get("Score")).Select(b => b.ToString("x2")));
        Console.WriteLine(string.Join(" ", "verdict", Hex(get("Label")), score, (bool)get("Provisional") ? "1" : "0",
            Hex(get("Session")), Hex(get("Segment")), string.Join(" ", (IEnumerable<int>)get("Rules"))));
    }

    static object Player(string space, string state)
    {
        object player = Activator.CreateInstance(Type.GetType(space + ".PlayerClassifier"), new object[] { state });
        EventInfo ended = player.GetType().GetEvent("SegmentEnded");
        MethodInfo show = typeof(Host).GetMethod("Show", BindingFlags.Static | BindingFlags.NonPublic);
        ended.AddEventHandler(player, Delegate.CreateDelegate(ended.EventHandlerType, show));
        return player;
    }

    static void Main()
    {
        // A decimal comma, and a dotless i.
        CultureInfo.CurrentCulture = new CultureInfo("tr-TR");
        string space = null, held = File.ReadAllText("saved.txt");
        object player = null;
        foreach (string line in File.ReadLines("script.txt"))
        {
            string[] words = line.Split(' ');
            switch (words[0])
            {
                case "case": Console.WriteLine("case"); space = "case" + words[1]; break;
                case "new": player = Player(space, null); break;
                case "end": Show(Call(player, "EndSegment")); break;
                case "verdict": Show(Call(player, "Verdict")); break;
                case "save": held = (string)Call(player, "State"); break;
                case "damage": held = held.Substring(0, held.Length - 2); break;
                case "restore":
                    try { player = Player(space, held); }
                    catch (TargetInvocationException error) when (error.InnerException is FormatException)
                    {
                        Console.WriteLine("refused");
                    }
                    break;
                case "push":
                    object given = Activator.CreateInstance(Type.GetType(space + ".PlayerEvent"));
                    for (int i = 1; i < words.Length; i += 2)
                    {
                        string rest = words[i + 1].Substring(1);
                        given.GetType().GetField(words[i]).SetValue(given, words[i + 1][0] == 's'
                            ? (object)Text(rest) : BitConverter.Int64BitsToDouble(Convert.ToInt64(rest, 16)));
                    }
                    Call(player, "Push", given);
                    break;
            }
        }
    }
}
