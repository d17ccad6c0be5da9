package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Prints a session's results as Markdown. */
final class Report {
    private final Session session;
    private final List<List<String>> ratios = new ArrayList<>();
    private final List<List<String>> figures = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    Report(Session session, List<Row> rows) throws InterruptedException {
        this.session = session;
        for (Row row : rows) {
            try {
                if (row instanceof Row.Ratio ratio) {
                    ratios.add(cells(ratio));
                } else if (row instanceof Row.Figure figure) {
                    figures.add(List.of(
                            figure.name(), figure.title(), figure.reading().read(session), figure.target()));
                }
            } catch (IOException failure) {
                failures.add(
                        "FAILED " + row.name() + ": " + failure.getMessage().strip());
            }
        }
    }

    boolean complete() {
        return failures.isEmpty();
    }

    void print() throws IOException, InterruptedException {
        printMachine();
        printTable(List.of("Row", "Work", "CPU us", "Beside", "CPU us", "Ratio", "Range", "Must / goal"), ratios);
        printTable(List.of("Row", "Figure", "Measured", "At most"), figures);
        session.notes.forEach(note -> System.out.println("Note: " + note));
        failures.forEach(System.out::println);
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private List<String> cells(Row.Ratio row) throws IOException {
        List<Double> ours = session.meter(row.ours()).rounds;
        List<Double> theirs = session.meter(row.beside()).rounds;
        List<Double> byRound = IntStream.range(0, ours.size())
                .mapToObj(round -> ours.get(round) / theirs.get(round))
                .toList();
        return List.of(
                row.name(),
                row.title(),
                "%.1f".formatted(median(ours)),
                row.besideTitle(),
                "%.1f".formatted(median(theirs)),
                "%.2f".formatted(median(byRound)),
                "%.2f-%.2f".formatted(Collections.min(byRound), Collections.max(byRound)),
                row.target());
    }

    private void printMachine() throws IOException, InterruptedException {
        Lab lab = session.lab;
        String processor = Lab.find("Model name:\\s*(.*)", lab.run(lab.loadCpu, List.of("env", "LC_ALL=C", "lscpu")));
        long memory = Long.parseLong(Lab.find("MemTotal:\\s*(\\d+)", Files.readString(Path.of("/proc/meminfo"))));
        System.out.printf(
                "%s, %d CPUs, %.0f GiB, Linux %s%n%s%n",
                processor,
                Runtime.getRuntime().availableProcessors(),
                memory / 1048576.0,
                System.getProperty("os.version"),
                Lab.find("(.*Runtime Environment.*)", lab.run(lab.loadCpu, List.of(lab.java(), "-version"))));
        System.out.printf(
                "Medians of %d interleaved rounds of %d s. Load and origin on CPU %s, the measured system on CPU %s.%n%n",
                session.options.rounds, session.options.seconds, lab.loadCpu, lab.measuredCpu);
    }

    private static void printTable(List<String> heads, List<List<String>> rows) {
        if (rows.isEmpty()) {
            return;
        }
        List<List<String>> lines = new ArrayList<>(List.of(heads, Collections.nCopies(heads.size(), "---")));
        lines.addAll(rows);
        var format = new StringBuilder("|");
        for (int column = 0; column < heads.size(); column++) {
            int at = column;
            int width =
                    lines.stream().mapToInt(line -> line.get(at).length()).max().orElseThrow();
            format.append(" %-").append(width).append("s |");
        }
        lines.forEach(line -> System.out.println(format.toString().formatted(line.toArray())));
        System.out.println();
    }
}
