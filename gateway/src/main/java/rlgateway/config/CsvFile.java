package rlgateway.config;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Lookup;

/** A table whose first column is looked up. Any cell may be a credential, so no message quotes one. */
final class CsvFile {
    private static final long MOST_BYTES = 512L << 20;
    private static final int MOST_ROWS = 10_000_000;
    private static final int MOST_ERRORS = 20;
    /** Spreadsheets put titles and notes above the header. */
    private static final int ROWS_TO_HEADER = 20;

    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final Pattern ROUNDED_NUMBER = Pattern.compile("[0-9](?:[.,][0-9]+)?E\\+[0-9]+");

    /** @param names in their plain spelling, up to the last that is not blank */
    private record Header(char separator, long line, List<String> names) {}

    private final Path path;
    private final Setting setting;
    private final List<String> names;
    private final int keyColumn;
    private final KeyIndex keys = new KeyIndex();
    private final List<TextColumn> columns;
    private int[] lines = new int[16];
    private int errors;

    private CsvFile(Path path, Setting setting, List<String> names) {
        this.path = path;
        this.setting = setting;
        this.names = names;
        this.keyColumn = (int) names.stream().takeWhile(String::isEmpty).count();
        this.columns = names.stream().map(name -> new TextColumn()).toList();
    }

    /**
     * @param column a column that the file should have, by which its header row is known
     * @return empty if rows are wrong, which has been reported
     */
    static Optional<CsvFile> read(Path path, String column, Setting setting) throws IOException {
        if (!Files.isRegularFile(path) || Files.size(path) > MOST_BYTES) {
            throw new Mistake(path + " is not a plain file of at most 512 MiB; name one that is");
        }
        try {
            Header header = header(path, column);
            CsvFile file = new CsvFile(path, setting, header.names());
            file.addRows(header);
            return file.errors == 0 ? Optional.of(file) : Optional.empty();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private void addRows(Header header) throws IOException {
        int line = 0;
        try (CsvReader<CsvRecord> rows = open(path, header.separator())) {
            for (Iterator<CsvRecord> each = rows.iterator(); errors < MOST_ERRORS && each.hasNext(); ) {
                CsvRecord row = each.next();
                line = (int) row.getStartingLineNumber();
                if (line > header.line()) {
                    add(line, cells(row), row.getFieldCount());
                }
            }
        } catch (CsvParseException e) {
            error(line + 1, "from here on the file is not CSV; look for a quote that is not closed, or text after one");
        }
    }

    private void error(int line, String text) {
        String more = ++errors == MOST_ERRORS ? " (later rows were not checked)" : "";
        setting.reading().error(new Place(path, line), setting.name(), text + more);
    }

    private static CsvReader<CsvRecord> open(Path path, char separator) throws IOException {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .detectBomHeader(true)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(true)
                .ofCsvRecord(path);
    }

    /** The first row with the column's name, under whichever separator shows it. */
    private static Header header(Path path, String column) throws IOException {
        List<Header> found = new ArrayList<>();
        for (char separator : SEPARATORS) {
            addHeaders(path, separator, Spelling.plain(column), found);
        }
        // A title may be the column's name alone.
        return found.stream()
                .min(Comparator.comparing(header -> header.names().size() == 1))
                .orElseThrow(() -> noSuchColumn(path, column));
    }

    private static void addHeaders(Path path, char separator, String column, List<Header> found) throws IOException {
        try (CsvReader<CsvRecord> rows = open(path, separator)) {
            rows.stream()
                    .limit(ROWS_TO_HEADER)
                    .map(row -> new Header(
                            separator,
                            row.getStartingLineNumber(),
                            cells(row).stream().map(Spelling::plain).toList()))
                    .filter(header -> header.names().contains(column))
                    .forEach(found::add);
        } catch (CsvParseException ignored) {
            // Quoted cells do not parse with the wrong separator; with the right one, reading the rows tells the fault.
        }
    }

    private static Mistake noSuchColumn(Path path, String column) {
        return new Mistake(path + " has no column named " + Spelling.shown(column)
                + "; check the spelling, and that the file starts with a header row");
    }

    /** Trimmed, and without the blank cells at the end. */
    private static List<String> cells(CsvRecord row) {
        List<String> cells = new ArrayList<>(row.getFieldCount());
        row.getFields().forEach(field -> cells.add(field.replace('\u00A0', ' ').strip()));
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        return cells;
    }

    private void add(int line, List<String> cells, int fields) {
        if (cells.isEmpty()) {
            return;
        }
        try {
            check(cells, fields);
            int earlier = keys.add(cells.get(keyColumn));
            if (earlier >= 0) {
                throw new Mistake("the first cell repeats that of line " + lines[earlier] + "; keep one of the rows");
            }
            if (keys.size() > lines.length) {
                lines = Arrays.copyOf(lines, lines.length * 2);
            }
            lines[keys.size() - 1] = line;
            for (int at = 0; at < columns.size(); at++) {
                columns.get(at).add(at < cells.size() ? cells.get(at) : "");
            }
        } catch (Mistake mistake) {
            error(line, mistake.text());
        }
    }

    private void check(List<String> cells, int fields) {
        if (fields < names.size() || cells.size() > names.size()) {
            throw new Mistake("the row has " + (fields < names.size() ? fields : cells.size())
                    + " cells and the header has " + names.size() + "; give each row a cell for every column");
        }
        if (cells.size() <= keyColumn || cells.get(keyColumn).isEmpty()) {
            throw new Mistake("the first cell is empty; fill it in, or remove the row");
        }
        String key = cells.get(keyColumn);
        if (key.contains("E+") && ROUNDED_NUMBER.matcher(key).matches()) {
            throw new Mistake("a spreadsheet has rounded the first cell to a number; format that column as text");
        }
        for (String cell : cells) {
            if (cell.indexOf('\uFFFD') >= 0) {
                throw new Mistake("the row is not UTF-8 text; save the file as UTF-8");
            }
        }
        if (keys.size() == MOST_ROWS) {
            throw new Mistake("the file has more than " + MOST_ROWS + " rows; shorten it");
        }
    }

    /** Holds on to the keys and this column alone. An empty cell gives the variable's default. */
    Lookup<String> column(String name) {
        int at = names.indexOf(Spelling.plain(name));
        if (at < 0) {
            throw noSuchColumn(path, name);
        }
        if (at != names.lastIndexOf(Spelling.plain(name))) {
            throw new Mistake(path + " has two columns named " + Spelling.shown(name) + "; rename one");
        }
        if (columns.get(at).hasLineBreak()) {
            throw new Mistake(path + " has a line break within a cell of the column " + Spelling.shown(name)
                    + "; look for a quote that is not closed");
        }
        return new ColumnLookup(keys, columns.get(at).trimmed());
    }

    private record ColumnLookup(KeyIndex keys, TextColumn values) implements Lookup<String> {
        @Override
        public @Nullable String find(String text) {
            int row = text.isEmpty() ? -1 : keys.rowOf(text);
            String value = row < 0 ? "" : values.get(row);
            return value.isEmpty() ? null : value;
        }

        @Override
        public String toString() {
            return "CSV column of " + values.size() + " rows";
        }
    }
}
