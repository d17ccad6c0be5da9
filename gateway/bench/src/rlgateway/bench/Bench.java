package rlgateway.bench;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Measures CPU time per request beside other proxies, and prints the table. */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) throws InterruptedException {
        Locale.setDefault(Locale.ROOT);
        try {
            System.exit(run(new Options(args)) ? 0 : 1);
        } catch (IllegalArgumentException wrongUsage) {
            System.err.print(wrongUsage.getMessage() + "\n\n" + Options.USAGE);
            System.exit(2);
        } catch (IOException failure) {
            System.err.println(failure.getMessage());
            System.exit(1);
        }
    }

    private static boolean run(Options options) throws IOException, InterruptedException {
        if (options.help || options.list) {
            System.out.print(options.help ? Options.USAGE : list("core") + list("wide"));
            return true;
        }
        List<Row> rows = options.rows.stream()
                .flatMap(name -> Rows.named(name).stream())
                .distinct()
                .toList();
        var lab = new Lab(options.jdk);
        // A hook, so that an interrupted run leaves no server behind either.
        Runtime.getRuntime().addShutdownHook(new Thread(lab::close));
        var session = new Session(lab, options);
        try {
            lab.run(lab.bothCpus(), List.of(Lab.LAUNCHER.toString(), "prepare"));
        } catch (IOException noArchive) {
            session.notes.add(noArchive.getMessage().strip());
        }
        session.measure(
                rows.stream().flatMap(row -> row.works().stream()).distinct().toList());
        var report = new Report(session, rows);
        report.print();
        return report.complete();
    }

    private static String list(String set) {
        return set + ": "
                + String.join(" ", Rows.named(set).stream().map(Row::name).toList()) + "\n";
    }
}
