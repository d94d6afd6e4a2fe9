import re

from scripts.catalogue import marked_text, translations

PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%%|\{\w+\}|</?\w+")


def test_every_marked_text_has_a_chinese_translation_with_the_same_placeholders():
    catalogue, marked = translations(), [message for message in marked_text() if message.id]
    assert len(marked) > 500
    wrong = []
    for message in marked:
        found = catalogue.get(message.id, message.context)
        english = message.id[-1] if message.pluralizable else message.id
        chinese = found and (found.string[0] if found.pluralizable else found.string)
        if not chinese or set(PLACEHOLDER.findall(chinese)) != set(PLACEHOLDER.findall(english)):
            wrong.append(english)
    assert wrong == []
