package rlgateway.app.offline.cases;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rlgateway.config.Problem;
import rlgateway.config.TextFiles;
import rlgateway.rules.settings.Configuration;

/** The cases of a file, or what is wrong with it. */
record CaseFile(List<Case> cases, List<Problem> problems) {
    private static final long MOST_REQUESTS = 10_000_000;
    private static final Pattern HEADING = Pattern.compile("(?i)case(?:[\\h:]+(.*))?");

    static CaseFile read(Path path, Configuration configuration) throws IOException {
        List<String> lines;
        try {
            lines = TextFiles.read(path).lines().toList();
        } catch (IOException e) {
            throw new IOException(path + " " + TextFiles.whyUnreadable(e), e);
        }
        CaseFile file = new CaseFile(new ArrayList<>(), new ArrayList<>());
        StepReader steps = new StepReader(configuration);
        Map<Integer, Case> byLine = new LinkedHashMap<>();
        Case current = null;
        for (int line = 1; line <= lines.size(); line++) {
            String text = lines.get(line - 1).replaceAll("^\\h+", "").strip();
            Matcher heading = HEADING.matcher(text);
            if (text.isEmpty() || text.startsWith("#")) {
                continue;
            }
            if (heading.matches() || current == null) {
                String name = heading.matches() ? heading.group(1) : null;
                current = new Case(requireNonNullElse(name, "from line " + line), new ArrayList<>());
                byLine.put(line, current);
                steps.startCase();
            }
            try {
                if (!heading.matches()) {
                    current.steps().add(steps.read(line, text));
                }
            } catch (IllegalArgumentException e) {
                file.problems.add(new Problem(path.toString(), line, "", String.valueOf(e.getMessage())));
            }
        }
        file.cases.addAll(byLine.values());
        if (file.problems.isEmpty()) {
            file.checkSize(path, byLine);
        }
        return file;
    }

    /** A file that tests nothing must not pass. */
    private void checkSize(Path path, Map<Integer, Case> byLine) {
        byLine.forEach((line, each) -> {
            if (requestsIn(each) == 0) {
                problems.add(new Problem(path.toString(), line, "", "this case has no request; add one below it"));
            }
        });
        if (cases.isEmpty()) {
            problems.add(new Problem(path.toString(), 0, "", "there is no case; add a line such as GET / => allow"));
        }
        if (cases.stream().mapToLong(CaseFile::requestsIn).sum() > MOST_REQUESTS) {
            problems.add(new Problem(
                    path.toString(), 0, "", "there are more than " + MOST_REQUESTS + " requests; split the file"));
        }
    }

    private static long requestsIn(Case subject) {
        return subject.steps().stream()
                .mapToLong(step -> step instanceof Case.Requests requests ? requests.count() : 0)
                .sum();
    }
}
