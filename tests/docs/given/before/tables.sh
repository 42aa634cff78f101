"$PYTHON" - <<'END'
import csv, openpyxl

book = openpyxl.Workbook()
for row in csv.reader(open("staff.csv")):
    book.active.append(row[:4])
book.save("staff.xlsx")
END
