"""A warehouse that deploy.sh sets up and daily.sh builds."""

import os
import shutil
import sys

from cluster.servers import shell
from support import ROOT, Site


class Deployment(Site):
    def __init__(self, folder, hive):
        super().__init__(folder, hive)
        self.url = hive.replace("hive://", "jdbc:hive2://") + "/"
        self.published = self.warehouse / "_clickcomb/published"
        self.embedded = Site(folder)

    def deploy(self, *more, code=0):
        given = ["--url", self.url, "--warehouse", self.warehouse, "--database", self.database, "--no-udf"]
        return shell(ROOT / "deploy.sh", *given, *more, code=code, PYTHON=sys.executable)

    def ship(self, day, name, content):
        return self.write(f"warehouse/ods_weblog/datestr={day}/source=web/{name}", content)

    def daily(self, *arguments, code=0, **variables):
        variables = {"CLICKCOMB_JDBC_URL": self.url} | variables
        return shell(self.published / "daily.sh", *arguments, code=code, **variables)

    def beeline_that(self, statement, does):
        """A PATH whose beeline first does something, if its script has that statement."""
        script = f"""#!/bin/bash
            for word; do [[ $word == *.hql ]] && grep -q '{statement}' "$word" && {does}; done
            exec {shutil.which("beeline")} "$@"
        """
        self.write("bin/beeline", script).chmod(0o755)
        return f"{self.folder}/bin{os.pathsep}{os.environ['PATH']}"

    def beeline(self, script, *more):
        return shell("beeline", "-u", self.url, "--silent=true", "--outputformat=csv2", "-f", script, *more)
