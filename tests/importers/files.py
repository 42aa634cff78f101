"""Small files of each kind, and short views of what they became."""

import io
import json

import openpyxl


def entity(name, kind, *observations):
    return {"type": "entity", "name": name, "entityType": kind, "observations": observations}


def relation(subject, predicate, end):
    return {"type": "relation", "from": subject, "to": end, "relationType": predicate}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def workbook(edit=lambda sheet: None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        edit(sheet)
    book.save(saved)
    return saved.getvalue()


def counts(reply):
    return reply["notes"], reply["entities"], reply["facts"]


def facts(memory):
    listed = memory.list_facts()["facts"]
    return {
        (one["subject"]["name"], one["predicate"], one["object"]["name"])
        for one in listed
        if one.get("object")
    }
