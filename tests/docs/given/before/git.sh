git config --global user.name Ada
git config --global user.email ada@example.org
git init --bare ~/remote.git
git init
git remote add origin ~/remote.git
git commit --allow-empty -m Start
git push --set-upstream origin HEAD
kg remember --args - < acme.json
